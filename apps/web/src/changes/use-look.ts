import { useEffect, useEffectEvent, useRef } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";

/**
 * Tells the server that the changes up to `head` were looked at; null is a view of only a part. Opening the tab
 * counts. What arrives while it is open may find nobody there, and counts once the reader moves in the diff.
 */
export function useLook(head: string | null): () => void {
  const { task, which } = useOpenTask();
  const { changes } = useTRPCClient();
  const told = useRef("");
  function look() {
    // The server counts no look at a task that is at work, so another is owed once its status changes.
    const seen = `${head} ${task.status}`;
    if (!head || told.current === seen || document.hidden || task.actions.length === 0) return;
    told.current = seen;
    // A look that is not recorded only leaves more under "Since my last review".
    changes.markReviewed.mutate({ ...which, head }).catch(() => {});
  }
  const isWhole = head !== null;
  const lookOnOpening = useEffectEvent(look);
  useEffect(() => {
    if (isWhole) lookOnOpening();
  }, [isWhole]);
  useHotkeys("j, k, o, v, c", look, { useKey: true });
  return look;
}
