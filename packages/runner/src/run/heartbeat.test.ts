import { LazyError } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import { expect, onTestFinished, test, vi } from "vitest";
import { keepLease } from "./heartbeat";

const unanswered = () => new Promise<never>(() => {});

function keep(heartbeat) {
  const hooks = { traffic: () => ({ usage: [], refused_hosts: [] }), onStop: vi.fn(), onLost: vi.fn() };
  const assignment = { lease: { run_id: "run", attempt: 1 }, lease_ms: 600 } as Assignment;
  onTestFinished(keepLease(heartbeat, assignment, hooks));
  return hooks;
}

test("a heartbeat that gets no answer does not hold up the next", async () => {
  const heartbeat = vi.fn(unanswered);
  const { onLost } = keep(heartbeat);
  await expect.poll(() => heartbeat.mock.calls.length).toBeGreaterThan(2);
  expect(onLost).not.toHaveBeenCalled();
});

test.each([
  ["stop", "onStop", () => ({ stop: true })],
  ["refusal", "onLost", () => Promise.reject(new LazyError("stale_lease", "Gone"))],
] as const)("a %s that comes late still counts", async (_, hook, answer) => {
  const heartbeat = vi.fn(unanswered);
  const overtaken = expect.poll(() => heartbeat.mock.calls.length).toBeGreaterThan(1);
  heartbeat.mockImplementationOnce((async () => overtaken.then(answer)) as never);
  const hooks = keep(heartbeat);
  await expect.poll(() => hooks[hook].mock.calls.length).toBe(1);
});
