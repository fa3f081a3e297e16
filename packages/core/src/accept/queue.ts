import { LazyError, type Reason } from "../errors";
import type { AcceptView, QueuePlace, TaskAction } from "../tasks/views";
import { nameSome } from "../text/name-some";

/** One task of several that were accepted together. */
export type TaskAccept = AcceptView & { code: string };

export type RefusedTask = { code: string; reasons: Reason[] };

/** What became of several tasks. Those in `landing` have no result yet. */
export type AcceptsView = { accepted: TaskAccept[]; refused: RefusedTask[]; landing: TaskAccept[] };

/** Once a push or a merge has been sent, it may have landed, and only the origin can say. */
export function mayWithdraw(
  accept: { state: AcceptView["state"]; commit: string | null; pushes: number },
  hasOpenPull: boolean,
): boolean {
  return accept.state === "landing" && !accept.commit && !(hasOpenPull && accept.pushes > 0);
}

/** What a person may do to a task whose accept is under way. Each takes it out of the queue. */
export function withdrawingActions(
  accept: Parameters<typeof mayWithdraw>[0] & { queuedAt: Date | null },
  hasOpenPull: boolean,
): TaskAction[] {
  if (accept.state === "landing" && accept.queuedAt) return ["withdraw"];
  return mayWithdraw(accept, hasOpenPull) ? ["withdraw", "unblock", "reject", "close"] : [];
}

/** A subtask that lands moves its parent off the head that was reviewed, and one that came later would be left out. */
export function subtasksFirst(codes: string[]): Reason {
  return {
    code: "busy_children",
    message: `Subtasks land in it first: ${nameSome(codes)}. Accept it once you have seen the result.`,
  };
}

export function withdrawn(author: string): Reason {
  return {
    code: "withdrawn",
    message: `${author} took it out of the landing queue.`,
  };
}

export function tooLateToWithdraw(code: string): LazyError {
  return new LazyError("busy", `${code} is being pushed, and may have landed. Wait for its accept to end.`);
}

/** Only the forge can take it out of its own queue, so nothing else may be done in the same step. */
export function withdrawFirst(code: string): LazyError {
  return new LazyError(
    "busy",
    `${code} waits in the forge's merge queue. Take it out first, with \`lazy accept --cancel ${code}\`.`,
  );
}

/** Such as "2 of 5 in the queue for main, checked together with a, b". */
export function describePlace({ place, length, stacked_with }: QueuePlace, target: string): string {
  const stack = stacked_with.length ? `, checked together with ${nameSome(stacked_with)}` : "";
  return `${place} of ${length} in the queue for ${target}${stack}`;
}
