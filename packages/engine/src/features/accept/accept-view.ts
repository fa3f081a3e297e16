import type { Reason } from "@lazy/core/errors";
import type { AcceptView, QueuePlace } from "@lazy/core/tasks/views";
import type { Accept, Transaction } from "@lazy/db/client";
import type { Task } from "../../kernel/task";
import { othersInStack } from "../../runs/read-checks";
import { IN_ORDER, queueOf } from "./queue-order";

/** An accept as its own row has it, without its check or its place. */
export function acceptView({ id, state, target, commit, reasons, warnings, overrides }: Accept): AcceptView {
  return {
    id,
    state,
    target,
    commit: state === "landed" ? commit : null,
    reasons: reasons as Reason[],
    warnings: warnings as Reason[],
    checking: false,
    queue: null,
    overrode: overrides,
  };
}

/** Gives accepts' views with their checks and places. It reads each queue once, however many wait in it. */
export function acceptReader(
  db: Transaction,
): (accept: Accept, task: Pick<Task, "code" | "projectId">) => Promise<AcceptView> {
  const queues = new Map<string, { id: string }[]>();
  return async (accept, { code, projectId }) => {
    const { id, state, target, checkId } = accept;
    if (state !== "landing") return acceptView(accept);
    const where = queueOf(projectId, target);
    const all =
      queues.get(target) ?? (await db.accept.findMany({ where, select: { id: true }, orderBy: IN_ORDER }));
    queues.set(target, all);
    const check = checkId
      ? await db.check.findUnique({
          where: { id: checkId, endedAt: null },
          select: { cause: true, stack: true },
        })
      : null;
    const place = all.findIndex((one) => one.id === id) + 1;
    const queue: QueuePlace = {
      place,
      length: all.length,
      stacked_with: check ? othersInStack(check, code) : [],
    };
    return { ...acceptView(accept), checking: check !== null, queue: place ? queue : null };
  };
}
