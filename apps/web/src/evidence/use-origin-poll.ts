import { useEffect, useEffectEvent } from "react";
import { useOpenTask } from "@/tasks/open-task";

const ASK_AGAIN_MS = 30_000;

/** Nothing tells Lazy when an origin moves, but each read of a parked task asks it, so the page polls. */
export function useOriginPoll(isOn: boolean): void {
  const { refresh } = useOpenTask();
  const askAgain = useEffectEvent(() => {
    if (isOn && !document.hidden) void refresh();
  });
  useEffect(() => {
    const listener = () => askAgain();
    const timer = setInterval(listener, ASK_AGAIN_MS);
    document.addEventListener("visibilitychange", listener);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", listener);
    };
  }, []);
}
