import { readFile } from "node:fs/promises";

/** A transfer may take hours, but one that stands still for this long is given up. */
export const STALL_MS = 45_000;

/** Curl's own stall check, which does not cover connecting. */
export const CURL_STALL_CONFIG: [string, string][] = [
  ["http.lowSpeedLimit", "1"],
  ["http.lowSpeedTime", String(STALL_MS / 1000)],
];

const POLL_MS = 3000;

export type StallWatch = { signal: AbortSignal; stop(): void };

/** Fires once `progress` has returned the same value for too long. Null pauses the check. */
function watch(progress: () => Promise<unknown>): StallWatch {
  const stalled = new AbortController();
  let last = { at: performance.now(), progress: null as unknown };
  const timer = setInterval(async () => {
    const now = { at: performance.now(), progress: await progress() };
    if (now.progress === null || now.progress !== last.progress) last = now;
    else if (now.at - last.at >= STALL_MS) stalled.abort();
  }, POLL_MS);
  return { signal: stalled.signal, stop: () => clearInterval(timer) };
}

/** Curl would wait five minutes for a connection or a TLS handshake, and git has no setting for that. */
export function watchConnecting(curlTrace: string): StallWatch {
  return watch(async () => {
    const trace = await readFile(curlTrace, "latin1").catch(() => "");
    const began = trace.lastIndexOf("Trying ");
    // A proxy's CONNECT is still part of connecting.
    return began < 0 || /=> Send header: (GET|POST) /.test(trace.slice(began)) ? null : began;
  });
}

/** SSH has no stall check, so this watches git's progress meter. Once the pack is here, the rest is local work. */
export function watchProgress(): StallWatch & { onStderr(text: string): void } {
  let reports: number | null = 0;
  return {
    ...watch(async () => reports),
    onStderr(text) {
      reports = reports === null || /Receiving objects: 100%.*done/.test(text) ? null : reports + 1;
    },
  };
}

const PROGRESS_LINE =
  /^(remote: )?(([A-Z][a-z]+ (objects|deltas|connectivity)): +\d|Total \d+ \(delta|Delta compression using)|^From |^ [ *+t-] .* -> /;

/** Git's stderr, without its progress meter and the list of refs that it fetched. */
export function withoutProgress(stderr: string): string {
  return stderr
    .split(/[\r\n]/)
    .filter((line) => line && !PROGRESS_LINE.test(line))
    .join("\n");
}
