import { LazyError } from "@lazy/core/errors";
import { expect, test, vi } from "vitest";
import { createRepeat } from "./repeat";

const never = new AbortController().signal;

test("a call is repeated through broken connections and the server's own errors", async () => {
  const call = vi
    .fn()
    .mockRejectedValueOnce(new Error("ECONNREFUSED"))
    .mockRejectedValueOnce(new LazyError("internal", "Oops"))
    .mockResolvedValue("answer");
  expect(await createRepeat(() => 0, never)(call)).toBe("answer");
});

test("a refusal is not repeated", async () => {
  const call = vi.fn().mockRejectedValue(new LazyError("stale_lease", "Gone"));
  await expect(createRepeat(() => 0, never)(call)).rejects.toThrow("Gone");
  expect(call).toHaveBeenCalledOnce();
});

test("a call that keeps failing while the server answers others is given up, so that no turn hangs", async () => {
  const call = vi.fn().mockRejectedValue(new LazyError("internal", "Oops"));
  await expect(createRepeat(() => call.mock.calls.length * 6, never)(call)).rejects.toThrow("Oops");
  expect(call).toHaveBeenCalledTimes(3);
});
