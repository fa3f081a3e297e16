import { setTimeout } from "node:timers/promises";
import { isLazyError, isWorthRetrying } from "@lazy/core/errors";

/** A call that fails while the server answers this many hellos is not waiting on an outage. */
const HELLOS_BEFORE_GIVING_UP = 12;

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Repeats a call to the server until it is answered or refused, or until `signal` fires. */
export type Repeat = <T>(call: () => Promise<T>, signal?: AbortSignal) => Promise<T>;

export function isRefusal(error: unknown): boolean {
  return isLazyError(error) && !isWorthRetrying(error);
}

/** Waits, but no longer than until `signal` fires. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => {});
}

export function createRepeat(answeredHellos: () => number, deadline: AbortSignal): Repeat {
  return async (call, signal) => {
    let hellosAtFirstFailure: number | undefined;
    for (let delay = 100; ; delay = Math.min(delay * 2, 1000)) {
      try {
        return await call();
      } catch (error) {
        hellosAtFirstFailure ??= answeredHellos();
        const hopeless = answeredHellos() - hellosAtFirstFailure >= HELLOS_BEFORE_GIVING_UP;
        if (isRefusal(error) || hopeless) throw error;
        await pause(delay, signal ?? deadline);
        if (signal?.aborted || deadline.aborted) throw error;
      }
    }
  };
}
