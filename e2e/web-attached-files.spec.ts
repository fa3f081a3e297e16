import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const SCRIPT = "<script>localStorage.ran = 'yes'</script>";

/** A second of a canvas that changes colour, as WebM in base64. */
function record(page: Page): Promise<string> {
  return page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 360 });
    const pen = canvas.getContext("2d");
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
    const recorded = new Promise<BlobEvent>((resolve) => recorder.addEventListener("dataavailable", resolve));
    recorder.start();
    for (let frame = 0; frame < 30; frame++) {
      pen.fillStyle = `hsl(${200 + frame * 4} 60% 60%)`;
      pen.fillRect(0, 0, 640, 360);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    recorder.stop();
    return btoa(String.fromCharCode(...new Uint8Array(await (await recorded).data.arrayBuffer())));
  });
}

const attach = (name: string, caption: string) => toolCall("lazy_attach", { path: `/tmp/${name}`, caption });

test("a child's files appear live on its parent's page, where they show, play and page, and none runs", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const scratch = mkdtempSync(join(tmpdir(), "lazy-web-"));
  const errors = watchConsole(page);
  const recording = await record(page);
  await signIn(page, install);
  const { project } = await createProject(
    { api, scratch },
    {
      ...stepsAgent({
        "checkout.work": `echo Before > /tmp/before.txt; ${attach("before.txt", "The total before the fix")}
          touch fix; git add fix; git commit -qm Fix`,
        "cart-badge.work": `cp made/* /tmp; for name in page.png flow.webm; do base64 -d made/$name > /tmp/$name; done
          { printf '\\033[32mpassed\\033[0m\\n'; seq -f 'line %.0f of the run' 900000; } > /tmp/test.log
          git archive --format=zip HEAD made/report.html > /tmp/trace.zip
          ${attach("test.log", "The whole test run")}; ${attach("page.png", "The inbox with its new badge")}
          ${attach("flow.webm", "Adding to the cart")}; ${attach("report.html", "Coverage <b>report</b>")}
          ${attach("logo.svg", "The logo")}; ${attach("trace.zip", "A trace")}`,
      }),
      "made/page.png": (await page.screenshot()).toString("base64"),
      "made/flow.webm": recording,
      "made/report.html": `<!doctype html>${SCRIPT}`,
      "made/logo.svg": `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPT}</svg>`,
    },
  );
  const parent = { project, task: "checkout" };
  await api.tasks.create.mutate({ project, code: "checkout", goal: "Polish the checkout" });
  await api.tasks.start.mutate(parent);
  await page.goto(`${install.url}/${project}/tasks/checkout`);
  const strip = page.getByRole("region", { name: "Attached files" });
  await expect(strip.getByRole("link", { name: "The total before the fix" })).toContainText("outdated");
  await api.tasks.create.mutate({ project, code: "cart-badge", goal: "Add a badge", parent: "checkout" });
  await api.tasks.start.mutate({ project, task: "cart-badge" });
  await expect(strip.getByRole("link")).toHaveCount(7);
  const first = strip.getByRole("link").first();
  await expect(first).toContainText(/The inbox with its new badge.*cart-badge/);
  await expect(first.locator("img")).toHaveJSProperty("naturalWidth", 1280);
  expect((await strip.boundingBox()).height).toBeLessThan(140);
  await strip.scrollIntoViewIfNeeded();
  await saveScreenshots(page, "files-strip");
  await expectAccessible(page, "the strip");

  const viewer = page.getByRole("dialog");
  await first.click();
  await page.reload();
  await expect(viewer.getByRole("img", { name: "The inbox" })).toHaveJSProperty("naturalWidth", 1280);
  await saveScreenshots(page, "files-image");

  await page.keyboard.press("ArrowRight");
  const video = viewer.locator("video");
  await expect(video).toHaveJSProperty("ended", true);
  const seekTo = (player: HTMLVideoElement) =>
    new Promise((resolve) => {
      player.addEventListener("seeked", () => resolve([player.currentTime, player.videoWidth]));
      player.currentTime = 0.5;
    });
  expect(await video.evaluate(seekTo)).toEqual([0.5, 640]);
  await saveScreenshots(page, "files-video");

  await page.keyboard.press("ArrowRight");
  await expect(viewer.locator("pre")).toHaveText(/^passed\nline 1 of the run\n/);
  await button(viewer, "Last page").click();
  await expect(viewer.locator("pre")).toHaveText(/^line \d+ of the run\n.*line 900000 of the run\n$/s);
  await saveScreenshots(page, "files-log");
  await expectAccessible(page, "the viewer");

  for (const start of ["<!doctype html>", "<svg"]) {
    await page.keyboard.press("ArrowRight");
    await expect(viewer.locator("pre")).toContainText(start);
  }
  await page.keyboard.press("ArrowRight");
  await expect(viewer).toContainText("cannot show this kind");
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    viewer.getByRole("link", { name: "Download" }).click(),
  ]);
  expect(saved.suggestedFilename()).toBe("trace.zip");
  await page.keyboard.press("ArrowRight");
  await expect(viewer).toContainText("Outdated");
  await saveScreenshots(page, "files-outdated");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(/\/checkout$/);
  await expect(viewer).toBeHidden();
  expect(errors).toEqual([]);

  const { files } = (await api.tasks.show.query(parent)).evidence;
  const urlOf = (name: string) => files.find((file) => file.name === name).url;
  for (const name of ["report.html", "logo.svg"]) {
    await page.goto(urlOf(name));
    await expect(page.locator("body")).toContainText(SCRIPT);
  }
  await page.goto(urlOf("page.png"));
  await expect(page.locator("img")).toHaveJSProperty("naturalWidth", 1280);
  await page.goto(urlOf("flow.webm"));
  await expect(page.locator("video")).toHaveJSProperty("videoWidth", 640, { timeout: 10_000 });
  await page.goto(install.url);
  expect(await page.evaluate(() => localStorage.ran)).toBeUndefined();

  const lazy = (...args: string[]) => install.lazy([...args, "--project", project], { cwd: scratch });
  expect((await lazy("show", "checkout")).stdout).toMatch(/cart-badge\/logo\.svg .*\n +The logo\n +http/);
  expect((await lazy("download", "checkout", "flow.webm")).code).toBe(0);
  expect(readFileSync(join(scratch, "flow.webm"), "base64")).toBe(recording);
  expect((await lazy("download", "checkout", "flow.webm")).stderr).toContain("exists already");
  expect((await lazy("download", "checkout", "none")).stderr).toContain("It has checkout/before.txt");
  rmSync(scratch, { recursive: true });
});
