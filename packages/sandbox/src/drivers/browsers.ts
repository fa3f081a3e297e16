import { lstatSync } from "node:fs";

/**
 * Chromium's own sandbox needs a user namespace, which the system call filter refuses, and Chromium then
 * does not start. These turn it off in Chrome and Chromium, and in what launches or embeds them.
 */
export const BROWSER_ENVIRONMENT = {
  CHROME_EXTRA_FLAGS: "--no-sandbox",
  PUPPETEER_DANGEROUS_NO_SANDBOX: "true",
  ELECTRON_DISABLE_SANDBOX: "1",
  QTWEBENGINE_DISABLE_SANDBOX: "1",
};

/** Debian's launcher for the headless shell, which reads no such variable. */
const LAUNCHER = "/usr/bin/chromium-headless-shell";
const MOVED = "/lazy/chromium-headless-shell";

const WRAPPER = `#!/bin/sh\nexec ${MOVED} --no-sandbox "$@"\n`;

/** Bubblewrap's arguments to put the wrapper in the launcher's place. `input` gives a text a descriptor. */
export function headlessShellArguments(input: (content: string) => string): string[] {
  if (!lstatSync(LAUNCHER, { throwIfNoEntry: false })?.isFile()) return [];
  return ["--ro-bind", LAUNCHER, MOVED, "--perms", "0755", "--ro-bind-data", input(WRAPPER), LAUNCHER];
}
