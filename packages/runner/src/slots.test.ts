import { LIMITS } from "@lazy/core/limits";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createSlots, type Slots } from "./slots";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function waitIn(slots: Slots, left: string[], name: string, isPreview = false) {
  const slot = slots.take({ team: name.charAt(0), isPreview });
  const endWait = slot.lend(() => left.push(name));
  vi.advanceTimersByTime(10);
  return { endWait, release: slot.release };
}

test("the team with the most waiting sandboxes gives one up, and no run is claimed until it has", () => {
  const slots = createSlots(1, 2, () => {});
  const left: string[] = [];
  const [, first] = ["a1", "b1", "b2"].map((name) => waitIn(slots, left, name));
  expect([slots.hasFree(), left]).toEqual([false, []]);
  vi.advanceTimersByTime(5000);
  expect([slots.hasFree(), left]).toEqual([false, ["b1"]]);
  first.release();
  expect(slots.hasFree()).toBe(true);
});

test("a short wait costs nobody a sandbox", () => {
  const slots = createSlots(1, 0, () => {});
  const left: string[] = [];
  waitIn(slots, left, "a1").endWait();
  vi.advanceTimersByTime(5000);
  expect(left).toEqual([]);
});

test("previews have a bound of their own, and one team's do not end another's", () => {
  const slots = createSlots(1, 0, () => {});
  const left: string[] = [];
  waitIn(slots, left, "a0", true);
  for (let at = 0; at < LIMITS.previewsPerWorker; at++) waitIn(slots, left, `b${at}`, true);
  vi.advanceTimersByTime(5000);
  expect([slots.hasFree(), left]).toEqual([true, ["b0"]]);
});
