import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { startWatchdog } from "./watchdog";

const onSilence = vi.fn();
beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  onSilence.mockClear();
});

function expectToBarkAfter(ms: number) {
  vi.advanceTimersByTime(ms - 1);
  expect(onSilence).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(onSilence).toHaveBeenCalledOnce();
}

test("each completed step gives the agent its full time again", () => {
  const watchdog = startWatchdog(1000, onSilence);
  vi.advanceTimersByTime(900);
  watchdog.feed();
  expectToBarkAfter(1000);
});

test("time in overlapping waits does not count, and time before them does", () => {
  const watchdog = startWatchdog(1000, onSilence);
  vi.advanceTimersByTime(300);
  for (const resume of [watchdog.pause(), watchdog.pause()]) {
    vi.advanceTimersByTime(60_000);
    resume();
  }
  expectToBarkAfter(700);
});

test("a step completed during a wait does not start the clock", () => {
  const watchdog = startWatchdog(1000, onSilence);
  const resume = watchdog.pause();
  watchdog.feed();
  vi.advanceTimersByTime(60_000);
  resume();
  expectToBarkAfter(1000);
});

test("a limit of 0 is off, and so is a watchdog that was stopped during a wait", () => {
  startWatchdog(0, onSilence).feed();
  const stopped = startWatchdog(1000, onSilence);
  const resume = stopped.pause();
  stopped.stop();
  resume();
  vi.runAllTimers();
  expect(onSilence).not.toHaveBeenCalled();
});
