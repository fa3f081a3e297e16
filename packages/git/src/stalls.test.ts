import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { STALL_MS, watchConnecting } from "./stalls";

test("git is given up while a proxy's tunnel stays unopened, and not once its request has gone out", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lazy-trace-"));
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const asked = "== Info:   Trying 10.0.0.1:3128...\n=> Send header: CONNECT git.example:443 HTTP/1.1\n";
  const traces = [`${asked}=> Send header: GET /a.git/info/refs HTTP/2\n`, asked];
  const [sent, unopened] = traces.map((trace, at) => {
    writeFileSync(join(folder, String(at)), trace);
    return watchConnecting(join(folder, String(at)));
  });
  await vi.waitUntil(() => vi.advanceTimersByTime(STALL_MS) && unopened.signal.aborted, { timeout: 10_000 });
  expect(sent.signal.aborted).toBe(false);
});
