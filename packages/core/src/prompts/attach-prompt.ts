/** Works on every sandbox driver. Chromium's own sandbox cannot start inside Lazy's. */
export const SCREENSHOT_COMMAND = `"$(command -v chromium-headless-shell || command -v chromium || command -v google-chrome)" --headless --no-sandbox --window-size=1280,800 --virtual-time-budget=5000 --screenshot="\${TMPDIR:-/tmp}/page.png" http://localhost:PORT/`;

export const ATTACH_PROMPT = `If your change is visible, as a page or a command's output is, show it: once the code is final, save a screenshot, recording or log outside the worktree, and call lazy_attach. For a page, start its server in the background, run \`${SCREENSHOT_COMMAND}\`, and look at the picture before you attach it. If there is no browser, attach the output that you checked instead, and say so in your report.`;
