import { LONGEST_TIMER_MS } from "../repeat";

export type Watchdog = {
  /** Gives the agent its full time, from now. */
  feed(): void;
  /** Stops the clock until the returned function is called. Several may overlap. */
  pause(): () => void;
  stop(): void;
};

/** Calls `onSilence` once `limitMs` have passed unfed. A limit of 0 never does. */
export function startWatchdog(limitMs: number, onSilence: () => void): Watchdog {
  let pauses = 0;
  let leftMs = limitMs;
  let since = 0;
  let timer: NodeJS.Timeout | undefined;
  let isOn = limitMs > 0;

  function halt(): void {
    if (timer) leftMs -= performance.now() - since;
    clearTimeout(timer);
    timer = undefined;
  }
  function go(): void {
    if (!isOn || pauses > 0) return;
    since = performance.now();
    timer = setTimeout(onSilence, Math.min(Math.max(leftMs, 0), LONGEST_TIMER_MS));
  }

  go();
  return {
    feed() {
      halt();
      leftMs = limitMs;
      go();
    },
    pause() {
      pauses++;
      halt();
      return () => {
        pauses--;
        go();
      };
    },
    stop() {
      isOn = false;
      halt();
    },
  };
}
