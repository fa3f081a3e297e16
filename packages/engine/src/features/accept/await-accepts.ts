import type { AcceptsView, TaskAccept } from "@lazy/core/accept/queue";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import type { Steerer } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { waitMsInput, waitUntil } from "../../kernel/wait-until";
import { acceptReader } from "./accept-view";

export const awaitAcceptsInput = projectInput.extend({
  accept_ids: z.array(z.uuid()).max(LIMITS.tasksAccepted),
  timeout_ms: waitMsInput,
});

/** Returns once all of these accepts have ended, or the time is up. A refusal is no error. */
export async function awaitAccepts(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof awaitAcceptsInput>,
): Promise<AcceptsView> {
  const { db } = engine;
  const { project } = await findProject(engine, caller, input.project, "read");
  const where = { id: { in: input.accept_ids }, task: { projectId: project.id } };
  await waitUntil(engine, {
    topics: [topics.queue(project.id)],
    ms: input.timeout_ms,
    read: () => db.accept.count({ where: { ...where, state: "landing" } }),
    isDone: (landing) => landing === 0,
  });
  const accepts = await db.accept.findMany({
    where,
    include: { task: { select: { code: true, projectId: true } } },
    orderBy: { serial: "asc" },
  });
  if (accepts.length < new Set(input.accept_ids).size)
    throw new LazyError(
      "not_found",
      `Accept not found in ${input.project}. Look at its task for the status.`,
    );
  const read = acceptReader(db);
  const views: TaskAccept[] = [];
  for (const accept of accepts) views.push({ code: accept.task.code, ...(await read(accept, accept.task)) });
  return {
    accepted: views.filter(({ state }) => state === "landed" || state === "reverted"),
    refused: views.flatMap(({ code, state, reasons }) => (state === "refused" ? { code, reasons } : [])),
    landing: views.filter(({ state }) => state === "landing"),
  };
}
