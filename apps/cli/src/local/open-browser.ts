import { spawn } from "node:child_process";

/** The address is always printed too, so a failure needs no word. */
export function openBrowser(url: string): void {
  const program = process.env.BROWSER?.trim() || (process.platform === "darwin" ? "open" : "xdg-open");
  if (/^https?:\/\//.test(url))
    spawn(program, [url], { stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
}
