import { LazyError } from "../errors";
import { hasOutsideGoal } from "../imports/outside-goal";
import type { Settings } from "../settings/schema";
import { isFinished, isRunning } from "../tasks/statuses";
import type { ClusterProgress, Ending, Ref, TaskSummary } from "../tasks/views";
import { nameSome } from "../text/name-some";
import { isCompleted } from "../turns/next-step";

type Child = Ref & { tags: string[] };

export function isCluster(task: { type: string } | null | undefined): boolean {
  return task?.type === "cluster";
}

export function deferralTag(clusterCode: string): string {
  return `deferred-by-${clusterCode}`.replace(/-+/g, "-");
}

export function isDeferred(child: Pick<Child, "status" | "tags">, clusterCode: string): boolean {
  return !isFinished(child.status) && child.tags.includes(deferralTag(clusterCode));
}

/**
 * Computed from the tree alone, so it is right whoever accepted or closed a child.
 * `members` are the cluster's children, plus those that it left unfinished, which now have another parent.
 */
export function clusterProgress(
  clusterCode: string,
  members: (Child & Pick<TaskSummary, "parent" | "reverted">)[],
): ClusterProgress {
  const refs = (some: Child[]) => some.map(({ id, code, goal, status }) => ({ id, code, goal, status }));
  const children = members.filter(({ parent }) => parent === clusterCode);
  const closed = children.filter(({ status }) => status === "abandoned").length;
  return {
    accepted: children.filter(({ status }) => status === "complete").length,
    total: members.length - closed,
    closed,
    running: refs(children.filter(({ status }) => isRunning(status))),
    deferred: refs(children.filter((child) => isDeferred(child, clusterCode))),
    reverted: refs(children.filter(({ reverted, status }) => reverted && !isFinished(status))),
    left_unfinished: refs(members.filter(({ parent }) => parent !== clusterCode)),
  };
}

export function describeProgress(progress: ClusterProgress): string {
  const { accepted, total, closed, running, deferred, reverted, left_unfinished } = progress;
  const named = (word: string, refs: Ref[]) =>
    refs.length > 0 && `${word}: ${refs.map(({ code }) => code).join(", ")}`;
  const parts = [
    `${accepted} of ${total} accepted`,
    named("running", running),
    named("deferred", deferred),
    named("reverted", reverted),
    named("left unfinished", left_unfinished),
    closed > 0 && `${closed} closed`,
  ];
  return parts.filter(Boolean).join("; ");
}

/** The children that a driver must still decide on: neither finished nor deferred. */
export function undecidedChildren<Some extends Pick<Child, "status" | "tags">>(
  clusterCode: string,
  children: Some[],
): Some[] {
  return children.filter((child) => !isFinished(child.status) && !isDeferred(child, clusterCode));
}

/** A resume after a completed work turn also counts, since a note or a new prompt can carry the feedback. */
export function isSendBack(
  { actor, cause }: { actor: string; cause: string },
  before: Ending | null,
): boolean {
  if (actor !== "agent") return false;
  return cause === "unblock" || (cause === "resume" && before !== null && isCompleted(before));
}

/** Null if there is no limit. */
export function roundsLeft({ cluster }: Settings, used: number): number | null {
  return cluster.max_child_fix_rounds === 0 ? null : Math.max(0, cluster.max_child_fix_rounds - used);
}

export function assertMaySendBack(settings: Settings, child: { code: string; fixRounds: number }): void {
  if (roundsLeft(settings, child.fixRounds) !== 0) return;
  throw new LazyError(
    "budget_spent",
    `You have sent ${child.code} back ${child.fixRounds} times, which is all that cluster.max_child_fix_rounds allows. Accept it, close it, or set it aside with lazy_defer and a question for a person.`,
    { budget: "cluster.max_child_fix_rounds" },
  );
}

export type Arrival = { code: string; goal: string } & Parameters<typeof hasOutsideGoal>[0];

/** The note is in Lazy's own voice, so it quotes no outside text. */
export function arrivalNote(
  children: [Arrival, ...Arrival[]],
  how: "created" | "moved" | "reopened",
): string {
  const [child] = children;
  if (children.length > 1)
    return `${children.length} children were added to this cluster: ${nameSome(children.map(({ code }) => code))}. Read the tree, and see to them.`;
  const verb = {
    created: "was added to this cluster",
    moved: "was moved into this cluster",
    reopened: "was reopened",
  }[how];
  const goal = hasOutsideGoal(child) ? "" : ` ("${child.goal}")`;
  return `The child ${child.code}${goal} ${verb}. Read the tree, and see to it.`;
}

export function deferralItem(child: {
  code: string;
  goal: string;
  question: string | null;
  roundsLeft: number | null;
}): { title: string; explanation: string } {
  const paragraphs = [
    child.question ??
      "The driver set it aside, and did not say what it needs. Read its turns and the journal.",
    `Its goal: ${child.goal}`,
    child.roundsLeft === 0 &&
      `The driver has no rounds left on it, and so cannot pass your answer on. For more work on it, unblock ${child.code} yourself.`,
  ];
  return {
    title: `What should happen to ${child.code}?`,
    explanation: paragraphs.filter(Boolean).join("\n\n"),
  };
}
