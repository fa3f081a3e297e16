import type { Page } from "@playwright/test";

/** Puts a PNG on the real clipboard, and pastes it where the focus is. The browser names it `image.png`. */
export async function pastePicture(page: Page, png: Buffer): Promise<void> {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    await navigator.clipboard.write([
      new ClipboardItem({ "image/png": new Blob([bytes], { type: "image/png" }) }),
    ]);
  }, png.toString("base64"));
  await page.keyboard.press("ControlOrMeta+V");
}
