import { unresolvedSync } from "../accept/conflict-markers";
import type { Outcome } from "../runner/protocol";
import type { Ending, TurnKind } from "../tasks/views";
import { isSpendCause, type SpendLimit } from "./budgets";
import { bringsFeedback } from "./causes";
import { isWorkOrPlan } from "./kinds";
import { crashProblem, failureProblem, haltProblem, UNFINISHED_MERGE } from "./problems";
import type { StepName } from "./steps";

/** The turn waits, with no runner, while `accept_check` runs on its work. */
export const AWAIT_CHECK = "await_check";

/** One of the agent's steps, the project's `post_turn` hook, or the wait for its check. */
export type Stage = StepName | "post_turn" | typeof AWAIT_CHECK;

export function isAgentStep(stage: string | null): stage is StepName {
  return stage !== null && stage !== "post_turn" && stage !== AWAIT_CHECK;
}

export type TurnFacts = {
  kind: TurnKind;
  /** The step that just ended; null for the runner's preparation. */
  step: { name: Stage; fresh_conversation: boolean } | null;
  outcome: Outcome;
  /** The stages that the turn has completed on any runner, including the step that just ended. */
  done: Stage[];
  stopRequested: boolean;
  /** How often the turn has gone back to the queue because its runner went away. */
  requeues: number;
  declaredFinal: boolean;
  /** The turn raised a blocking item, which is still open. */
  needsInput: boolean;
  hasNewNotes: boolean;
  /** The agent's commits conflict with work that was accepted into its branch. */
  isBehind: boolean;
  /** A cluster's children are still running or undecided. */
  hasOpenChildren: boolean;
  /** The review mode is `self`, and the task has changes that no self-review has seen. */
  needsSelfReview: boolean;
  /** The self-review found nothing to fix. */
  isClean: boolean;
  /** The agent has changed protected files, and has not said why. */
  hasUnexplainedFiles: boolean;
  /** The merge that a sync began is not committed. */
  isMerging: boolean;
  /** The task's commits contain a secret of the project. */
  hasLeaks: boolean;
  /** The paths in which a merge has left conflict markers. */
  markers: string[];
  hasLooseFiles: boolean;
  hasPostTurn: boolean;
  /** The project has an `accept_check`, and the task has changes. */
  hasCheck: boolean;
  /** The check has failed on the task's head. */
  hasFailedCheck: boolean;
};

export type TurnEnd = { ending: Ending; problem: string | null; haltedBy?: SpendLimit };

export type Decision =
  | { kind: "step"; name: Stage; freshConversation: boolean }
  /** The same turn goes on later, on any runner, and no budget is charged. */
  | { kind: "requeue"; until: Date | null }
  | ({ kind: "close" } & TurnEnd);

const MOST_HAND_BACKS = 20;
const MOST_LAPSED_STARTS = 3;
const USAGE_LIMIT_MS = { least: 1000, most: 32 * 86_400_000 };

export function mayWrite(kind: TurnKind): boolean {
  return kind === "work" || kind === "sync";
}

/** Whether the agent ended the turn by itself. */
export function isCompleted(ending: Ending): boolean {
  return ending === "final" || ending === "needs_input" || ending === "undeclared";
}

/** A sync turn declares nothing, and fails if its merge is left unfinished. */
export function isSyncResolved(ending: Ending | null): boolean {
  return ending === "undeclared";
}

const close = (ending: Ending, problem: string | null = null): Decision => ({
  kind: "close",
  ending,
  problem,
});
const crash = (detail: string): Decision => close("crashed", crashProblem(detail));
const take = (name: Stage, freshConversation = false): Decision => ({
  kind: "step",
  name,
  freshConversation,
});

/**
 * Ends a turn at a spend limit.
 * Work, plans and reviews resume by themselves later; an ask or a sync must be requested again.
 */
function halt(kind: TurnKind, limit: SpendLimit, detail: string): Decision {
  const goesOn = isWorkOrPlan(kind) || kind === "review";
  const problem = haltProblem(limit, detail, goesOn);
  return { kind: "close", ending: "failed", problem, ...(goesOn && { haltedBy: limit }) };
}

/** What follows a step. A stop outranks any outcome of the step. */
export function decideNextStep(facts: TurnFacts, now: Date): Decision {
  const { step, outcome } = facts;
  if (facts.stopRequested) return close("stopped");
  switch (outcome.kind) {
    case "completed":
      return afterCompleted(facts);
    case "failed":
      if (isSpendCause(outcome.cause)) return halt(facts.kind, `limits.${outcome.cause}`, outcome.detail);
      return close("failed", failureProblem(outcome.cause, outcome.detail));
    case "crashed":
      return crash(outcome.detail);
    case "stopped":
      return crash("The runner stopped the agent.");
    case "handed_back":
      if (facts.requeues < MOST_HAND_BACKS) return { kind: "requeue", until: null };
      return crash("Its workers were shut down again and again.");
    case "usage_limit": {
      const wait = Date.parse(outcome.resets_at) - now.getTime();
      const bounded = Math.min(Math.max(wait, USAGE_LIMIT_MS.least), USAGE_LIMIT_MS.most);
      return { kind: "requeue", until: new Date(now.getTime() + bounded) };
    }
    case "conversation_lost":
      if (step?.name === facts.kind && !step.fresh_conversation) return take(facts.kind, true);
      return crash("The agent could not open its conversation.");
  }
}

/** A step with nothing to do is never taken, so it costs no call to the model. */
function afterCompleted(facts: TurnFacts): Decision {
  const isDue = (name: Stage) => !facts.done.includes(name);
  if (isDue(facts.kind)) return take(facts.kind);
  if (facts.markers.length > 0 && isDue("conflict_markers")) return take("conflict_markers");
  if (facts.kind === "work" && facts.hasLeaks && isDue("secret")) return take("secret");
  if ((facts.isMerging || (facts.kind === "sync" && facts.hasLooseFiles)) && isDue("loose_files"))
    return take("loose_files");
  if (facts.kind === "sync" && facts.isMerging) return close("failed", UNFINISHED_MERGE);
  if (facts.kind === "sync" && facts.markers.length > 0)
    return close("failed", unresolvedSync(facts.markers));
  if (isWorkOrPlan(facts.kind) && facts.hasNewNotes) return take("notes");
  if (facts.kind !== "work") return close(facts.needsInput ? "needs_input" : "undeclared");
  if (facts.isBehind && isDue("catch_up")) return take("catch_up");
  if (facts.hasOpenChildren && !facts.needsInput && isDue("children")) return take("children");
  if (facts.declaredFinal && !facts.needsInput) {
    if (facts.needsSelfReview && isDue("self_review")) return take("self_review");
    if (!isDue("self_review") && !facts.isClean && isDue("revise")) return take("revise");
  }
  if (facts.hasUnexplainedFiles && isDue("protected")) return take("protected");
  if (facts.hasLooseFiles && isDue("loose_files")) return take("loose_files");
  // These two follow whatever the agent did last, so they run again after any further step.
  const sinceAgent = facts.done.slice(facts.done.findLastIndex(isAgentStep));
  if (facts.hasPostTurn && !sinceAgent.includes("post_turn")) return take("post_turn");
  if (facts.needsInput) return close("needs_input");
  if (!facts.declaredFinal) return close("undeclared");
  if (facts.hasCheck && !sinceAgent.includes(AWAIT_CHECK)) return take(AWAIT_CHECK);
  return facts.hasFailedCheck && isDue("check") ? take("check") : close("final");
}

/** A run whose agent never started is queued again, since it has done nothing that could happen twice. */
export function afterLapsedLease(run: {
  requeues: number;
  agentBegan: boolean;
  stopRequested: boolean;
}): Exclude<Decision, { kind: "step" }> {
  if (run.stopRequested) return { kind: "close", ending: "stopped", problem: null };
  if (!run.agentBegan && run.requeues + 1 < MOST_LAPSED_STARTS) return { kind: "requeue", until: null };
  return { kind: "close", ending: "crashed", problem: crashProblem("Its runner stopped answering.") };
}

/** Whether the task is final after a work turn. */
export function isFinalAfter(wasFinal: boolean, turn: { ending: Ending; committed: boolean }): boolean {
  return turn.ending === "final" || (wasFinal && !turn.committed && turn.ending !== "needs_input");
}

/** Whether feedback has come since the last final. `turns` has the newest first. */
export function hasFeedbackSinceFinal(turns: { cause: string; ending: Ending | null }[]): boolean {
  const final = turns.findIndex(({ ending }) => ending === "final");
  return final > 0 && turns.slice(0, final).some(({ cause }) => bringsFeedback(cause));
}
