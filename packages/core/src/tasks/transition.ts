import type { Settings } from "../settings/schema";
import { isSpendLimit, remainingHalt, type SpendLimit, type Spent } from "../turns/budgets";
import { comeToRest, type RestFacts, type Waker } from "../turns/come-to-rest";
import { isWorkOrPlan } from "../turns/kinds";
import { isCompleted, isFinalAfter } from "../turns/next-step";
import {
  FINISHED_STATUSES,
  isParked,
  PARKED_STATUSES,
  parkedStatus,
  RESTING_STATUSES,
  TASK_STATUSES,
} from "./statuses";
import type { Actor, Ending, TaskStatus, TurnKind } from "./views";

export type TaskState = {
  status: TaskStatus;
  /** Who stopped the task. Null once the stop has ended. */
  stoppedBy: Actor | null;
  /** The last work turn crashed, and nobody has parked the task since. */
  cutOff: boolean;
  /** When an automatic turn is due. */
  resumeAt: Date | null;
  /** The key of the budget that keeps the task parked. */
  spentBudget: string | null;
  isFinal: boolean;
  /** Set by a close or a reject. If a turn is running, the task becomes `abandoned` when the turn ends. */
  closeReason: string | null;
  rejected: boolean;
};

/** What decides whether a task at rest is due an automatic turn. */
export type WakeFacts = {
  wakers: Waker[];
  spent: Spent;
  isOutOfTasks: boolean;
  settings: Settings;
  now: Date;
};

export type TaskEvent =
  /**
   * A change that can only affect which parked status applies, such as an edit, an approval or a new pull
   * request.
   */
  | { type: "changed" }
  | { type: "turn_queued"; turn: TurnKind }
  | {
      type: "turn_ended";
      turn: TurnKind;
      ending: Ending;
      committed: boolean;
      haltedBy?: SpendLimit | undefined;
      wake: WakeFacts;
    }
  /** A pairing has ended, or the reasons for an automatic turn have changed. */
  | { type: "rested"; wake: WakeFacts }
  | { type: "wake_refused"; budget: string | null }
  | { type: "stopped" }
  | { type: "closed"; reason: string; rejected: boolean }
  | { type: "pairing_began" }
  | { type: "accept_asked" }
  | { type: "accept_refused" }
  | { type: "accepted" }
  | { type: "reopened"; hasBegun: boolean; hasLanded: boolean }
  | { type: "reverted" };

/**
 * The statuses in which each event can happen. `actionsFor` is narrower: it lists what a caller may ask for.
 */
const POSSIBLE_IN: Record<TaskEvent["type"], readonly TaskStatus[]> = {
  changed: TASK_STATUSES,
  turn_queued: ["backlog", ...RESTING_STATUSES],
  turn_ended: ["working"],
  rested: [...RESTING_STATUSES, "pairing"],
  wake_refused: RESTING_STATUSES,
  stopped: ["working", ...RESTING_STATUSES],
  // A pull request can be closed or merged on the forge while someone is pairing.
  closed: ["backlog", "working", ...RESTING_STATUSES, "pairing"],
  accepted: ["merging", ...RESTING_STATUSES, "pairing"],
  pairing_began: PARKED_STATUSES,
  accept_asked: PARKED_STATUSES,
  accept_refused: ["merging"],
  reopened: FINISHED_STATUSES,
  reverted: ["complete"],
};

const NOTHING_DUE = { cutOff: false, resumeAt: null, spentBudget: null };

/** The one rule for how a task's state changes. An impossible event is a fault in the caller, and throws. */
export function transition(
  { hasUndecidedFiles, hasOpenPull, ...state }: TaskState & Parameters<typeof parkedStatus>[0],
  event: TaskEvent & { actor: Actor },
): TaskState {
  if (!POSSIBLE_IN[event.type].includes(state.status))
    throw new Error(`A task that is ${state.status} cannot have the event ${event.type}`);
  // Anything that a person does resets the budget of turns without a person.
  const resetsBudget = event.actor === "human" && state.spentBudget === "limits.max_turns_without_human";
  const before = resetsBudget ? { ...state, spentBudget: null } : state;
  const after = { ...before, ...effectOf(event, before) };
  return isParked(after.status)
    ? { ...after, status: parkedStatus({ hasUndecidedFiles, hasOpenPull }) }
    : after;
}

/** `blocked` here means any parked status: `transition` picks the right one. */
function effectOf(event: TaskEvent & { actor: Actor }, state: TaskState): Partial<TaskState> {
  const unlessWorking = (status: TaskStatus) => (state.status === "working" ? state.status : status);
  switch (event.type) {
    case "changed":
      return {};
    case "turn_queued":
      return {
        status: "working",
        resumeAt: null,
        spentBudget: remainingHalt(event.turn, state.spentBudget),
      };
    case "turn_ended":
      return afterTurn(state, event);
    case "rested":
      return rest(state, event.wake);
    case "wake_refused":
      return { ...NOTHING_DUE, status: "blocked", spentBudget: event.budget };
    case "stopped": {
      // An agent's stop must not replace a person's, because an agent may end an agent's stop.
      const stoppedBy = event.actor === "agent" ? (state.stoppedBy ?? event.actor) : event.actor;
      return { ...NOTHING_DUE, status: unlessWorking("blocked"), stoppedBy };
    }
    case "closed": {
      const { reason: closeReason, rejected } = event;
      return { ...NOTHING_DUE, status: unlessWorking("abandoned"), closeReason, rejected };
    }
    case "pairing_began":
      return { status: "pairing", resumeAt: null };
    case "accept_asked":
      return { status: "merging", resumeAt: null };
    case "accepted":
      return { ...NOTHING_DUE, status: "complete" };
    case "accept_refused":
    case "reverted":
      return { status: "blocked" };
    case "reopened":
      return {
        status: event.hasBegun ? "blocked" : "backlog",
        closeReason: null,
        rejected: false,
        isFinal: state.isFinal && !event.hasLanded,
      };
  }
}

function afterTurn(state: TaskState, event: Extract<TaskEvent, { type: "turn_ended" }>): TaskState {
  const { turn, ending, wake } = event;
  const carriesOn = isWorkOrPlan(turn);
  const ended = {
    ...state,
    stoppedBy: isCompleted(ending) ? null : state.stoppedBy,
    spentBudget: event.haltedBy ?? remainingHalt(turn, state.spentBudget),
    cutOff: carriesOn ? ending === "crashed" : state.cutOff,
    isFinal: turn === "work" ? isFinalAfter(state.isFinal, event) : state.isFinal,
  };
  // Another turn would only fail in the same way, so none follows unless a member has asked for it.
  const hasFailed = carriesOn && ending === "failed";
  return rest(ended, { ...wake, wakers: wake.wakers.filter((waker) => !hasFailed || waker === "unblock") });
}

function rest(state: TaskState, wake: WakeFacts): TaskState {
  const rested = comeToRest(restFactsOf(state, wake), wake.settings, wake.now);
  return { ...state, ...rested, cutOff: rested.status === "interrupted" };
}

export function restFactsOf(state: TaskState, { wakers, spent, isOutOfTasks }: WakeFacts): RestFacts {
  return {
    closing: state.closeReason !== null,
    cutOff: state.cutOff,
    stopped: state.stoppedBy !== null,
    haltedBy: isSpendLimit(state.spentBudget) ? state.spentBudget : undefined,
    wakers,
    spent,
    isOutOfTasks,
  };
}
