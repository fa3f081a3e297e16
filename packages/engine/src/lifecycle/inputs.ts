import { isDeepStrictEqual } from "node:util";
import type { ForgeKind, NoteKind } from "@lazy/core/turns/inputs";
import { NOTE_KINDS } from "@lazy/core/turns/inputs";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Prisma, Transaction, TurnInput } from "@lazy/db/client";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import { shortId } from "../kernel/secrets";
import type { Task } from "../kernel/task";
import { assertRoom } from "./entry-limit";

// The inputs of a task's agent. An input is added, handed to a step in its prompt, and heard once a saved
// conversation contains that prompt. A note is handed over by the turn that it is due in, live if the harness
// allows, and has its own text.
// Feedback, findings, rescues and a plan's approval go with the next work turn's opening.
// Each function that writes needs the task's lock.

export const UNREAD = { heardInTurn: null };

export const NOTES = { kind: { in: [...NOTE_KINDS] } };

/** A child that someone added to a cluster, and for which the driver is due a turn. */
export const WAKING_ARRIVAL = { kind: "arrival", wakes: true } as const;

/** The same, while no prompt or wait has reported it to the driver. */
export const UNSENT_ARRIVAL = { ...UNREAD, ...WAKING_ARRIVAL, handedInTurn: null };

export function isUnsentArrival(input: TurnInput): boolean {
  return isDeepStrictEqual(input, { ...input, ...UNSENT_ARRIVAL });
}

const WITH_SOURCE = {
  turn: { select: { words: true, review: true } },
  attachments: { select: { name: true }, orderBy: { serial: "asc" } },
} satisfies Prisma.TurnInputInclude;

export type Input = Prisma.TurnInputGetPayload<{ include: typeof WITH_SOURCE }>;

/** The inputs that the agent has not read, oldest first. Findings about work that has landed are left out. */
export async function unreadInputs(db: Transaction, taskId: string): Promise<Input[]> {
  const where = { taskId, ...UNREAD };
  const unread = await db.turnInput.findMany({ where, include: WITH_SOURCE, orderBy: { serial: "asc" } });
  return unread.filter(({ kind, turn }) => kind !== "findings" || !turn?.review?.landed);
}

type NewInput = Pick<TurnInput, "taskId" | "kind"> &
  Partial<
    Pick<
      TurnInput,
      "text" | "fromTurn" | "rescueCommit" | "raisedItemId" | "wakes" | "dueInTurn" | "createdAt"
    >
  >;

export async function addInput(
  { tx, now }: Change,
  { actor, userId, author }: By,
  input: NewInput,
): Promise<string> {
  const id = shortId();
  await tx.turnInput.createMany({ data: { id, actor, userId, author, createdAt: now, ...input } });
  return id;
}

export function countNotes({ tx }: Change, taskId: string): Promise<number> {
  return tx.turnInput.count({ where: { taskId, ...NOTES } });
}

/** The running work or plan turn, which delivers any new note before it ends. */
export async function liveWorkTurn({ tx }: Change, taskId: string): Promise<number | null> {
  const where = { taskId, endedAt: null, kind: { in: WORK_OR_PLAN } };
  return (await tx.turn.findFirst({ where, select: { sequence: true } }))?.sequence ?? null;
}

export async function addNote(
  change: Change,
  task: Task,
  by: By,
  note: { kind: Exclude<NoteKind, ForgeKind>; text: string; raisedItemId?: string; wakes?: boolean },
): Promise<{ id: string }> {
  const taskId = task.id;
  assertRoom(task, await countNotes(change, taskId), "notes");
  return {
    id: await addInput(change, by, { taskId, ...note, dueInTurn: await liveWorkTurn(change, taskId) }),
  };
}

/** One step of one attempt at a turn. */
export type Handover = Record<"handedInTurn" | "handedInAttempt" | "handedInStep", number>;

export async function markHanded(
  { tx }: Change,
  inputs: { id: string }[],
  handover: Handover & Pick<TurnInput, "handedLive">,
): Promise<void> {
  if (inputs.length === 0) return;
  await tx.turnInput.updateMany({ where: { id: { in: inputs.map(({ id }) => id) } }, data: handover });
}

/**
 * Whether this attempt at a turn has yet to deliver the note. One that was handed over live is due until it is
 * heard, since the agent may never have got it.
 */
export function isStillDue(note: TurnInput, turn: number, attempt: number): boolean {
  const isInPrompt = note.handedInTurn === turn && note.handedInAttempt === attempt && !note.handedLive;
  return note.dueInTurn === turn && !isInPrompt;
}

/** Call this in the transaction that saves a conversation with that step's prompt, or with those live notes. */
export async function markHeard(
  { tx, now }: Change,
  taskId: string,
  handover: Handover,
  liveIds?: string[],
): Promise<void> {
  const which = liveIds ? { handedLive: true, id: { in: liveIds } } : { handedLive: false };
  const data = { heardInTurn: handover.handedInTurn, heardAt: now };
  await tx.turnInput.updateMany({ where: { taskId, ...UNREAD, ...handover, ...which }, data });
}

/** An arrival that a wait reports counts as heard at once, so that the turn's end does not wake the driver for it. */
export async function markReportedByWait(
  { tx, now }: Change,
  arrivals: { id: string }[],
  handover: Handover,
): Promise<void> {
  if (arrivals.length === 0) return;
  const where = { id: { in: arrivals.map(({ id }) => id) } };
  await tx.turnInput.updateMany({
    where,
    data: { ...handover, heardInTurn: handover.handedInTurn, heardAt: now },
  });
}

/** For a turn that starts over: the answer of a wait may be in no saved conversation. */
export async function unmarkArrivals({ tx }: Change, taskId: string, turn: number): Promise<void> {
  await tx.turnInput.updateMany({
    where: { taskId, ...WAKING_ARRIVAL, heardInTurn: turn },
    data: { ...UNREAD, heardAt: null },
  });
}
