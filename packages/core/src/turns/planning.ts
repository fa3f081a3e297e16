import { LazyError } from "../errors";
import type { Ending, TurnKind } from "../tasks/views";
import type { Starter } from "./budgets";
import { isCompleted } from "./next-step";

type EndedTurn = { kind: TurnKind; ending: Ending | null } | null | undefined;

/** Whether the turn's report is a plan, if only as far as it could get without an answer. */
export function gavePlan(turn: EndedTurn): boolean {
  return turn?.kind === "plan" && turn.ending !== null && isCompleted(turn.ending);
}

/** Whether this turn, a task's latest of kind `work` or `plan`, left a plan to approve. */
export function isPlanReady(turn: EndedTurn): boolean {
  return gavePlan(turn) && turn?.ending !== "needs_input";
}

export type PlanFacts = {
  code: string;
  isPlanning: boolean;
  /** The turn whose plan waits for approval, if there is one. */
  readyTurn: number | null;
};

export type PlanChoice = {
  /** True asks for a plan or corrects one, and false goes on to the work. */
  plan?: boolean | undefined;
  /** The turn whose plan the caller has read. */
  plan_turn?: number | undefined;
};

/** Whether a task is still planning once this turn has been asked for. Only a start or an unblock changes that. */
export function isPlanningAfter(task: PlanFacts, { actor, cause }: Starter, wanted: PlanChoice): boolean {
  const { code, isPlanning, readyTurn } = task;
  if (actor === "agent" && cause === "unblock" && isPlanning)
    throw new LazyError(
      "forbidden",
      `${code} waits for a person to approve its plan. Go on without it, or raise a question.`,
    );
  if (actor === "agent" || actor === "system") return isPlanning;
  if (cause === "start") return wanted.plan ?? isPlanning;
  if (cause !== "unblock") return isPlanning;

  if (!isPlanning && (wanted.plan || wanted.plan_turn))
    throw new LazyError(
      "wrong_status",
      `${code} has no plan that waits for approval, so there is none to ${wanted.plan ? "correct. Send your words as feedback on the work" : "approve"}.`,
    );
  if (!wanted.plan && wanted.plan_turn && wanted.plan_turn !== readyTurn)
    throw new LazyError(
      "wrong_status",
      `The plan of ${code} has changed since turn ${wanted.plan_turn}, which you read. Read it again.`,
    );
  // Nobody can have meant to approve a plan that was never finished.
  return wanted.plan ?? (isPlanning && readyTurn === null);
}

export const PLAN_STARTS_NOTHING =
  "This is a plan turn, so no subtask may start. It stays in the backlog until a person has approved the plan.";

/** What people have done to a task's children since its first plan turn, by code. */
export type PlanEdits = { written: string[]; closed: string[] };

export function assertNotPersons(child: string, { written }: PlanEdits): void {
  if (!written.includes(child)) return;
  throw new LazyError(
    "forbidden",
    `A person has added or edited ${child}, so a plan turn may not reword or close it. Give its agent more with lazy_comment, or say in your plan what they should change.`,
  );
}

/** Whether a turn is the one with which the work began, after plan turns. `turns` has the oldest first. */
export function endsPlanning(turns: { kind: TurnKind }[], turn: { kind: TurnKind } | undefined): boolean {
  return (
    turns[0]?.kind === "plan" && turn !== undefined && turn === turns.find(({ kind }) => kind === "work")
  );
}
