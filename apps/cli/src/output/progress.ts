const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SHOWN_AFTER_MS = 700;
const FRAME_MS = 100;

const waits = new Set<{ doing: string }>();
let timer: NodeJS.Timeout | undefined;
let began = 0;
let isShown = false;

/** Whatever prints must call this first. */
export function clearProgress(): void {
  if (isShown) process.stderr.write("\r\x1b[K");
  isShown = false;
}

function draw(): void {
  const [wait] = waits;
  const ms = Date.now() - began;
  // The timer outlives a wait by a frame, so that a long poll which is repeated counts as one.
  if (!wait) timer = void clearInterval(timer);
  if (!wait || ms < SHOWN_AFTER_MS) return;
  const frame = FRAMES[Math.floor(ms / FRAME_MS) % FRAMES.length];
  const line = `${frame} ${wait.doing}… ${Math.floor(ms / 1000)}s`;
  process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  isShown = true;
}

/** On a terminal, a spinner with these words and the time so far, until the returned function is called. */
export function showProgress(doing: string): () => void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return () => {};
  const wait = { doing };
  waits.add(wait);
  if (!timer) [timer, began] = [setInterval(draw, FRAME_MS).unref(), Date.now()];
  return () => {
    waits.delete(wait);
    clearProgress();
  };
}
