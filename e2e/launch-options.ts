import { findChromium } from "@lazy/infra/programs/find";

/** A function, because a script may install Chromium after it has loaded. */
export const launchOptions = () => ({
  executablePath: findChromium(),
  // Without these, Chromium calls home at every start.
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
