import { notAcceptable } from "@lazy/core/accept/blockers";
import { LazyError } from "@lazy/core/errors";
import type { AcceptView } from "@lazy/core/tasks/views";
import { z } from "zod";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { waitMsInput, waitUntil } from "../../kernel/wait-until";
import { acceptReader } from "./accept-view";

export const awaitAcceptInput = taskInput.extend({ accept_id: z.uuid(), timeout_ms: waitMsInput });

/** Returns the accept once it has landed, or still `landing` when the time is up. Throws if it is refused. */
export async function awaitAccept(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof awaitAcceptInput>,
): Promise<AcceptView> {
  const { task } = await findTask(engine, caller, input, "read");
  const accept = await waitUntil(engine, {
    topics: [topics.task(task.id)],
    ms: input.timeout_ms,
    read: () => engine.db.accept.findUnique({ where: { id: input.accept_id, taskId: task.id } }),
    isDone: (reading) => reading?.state !== "landing",
    isFarOff: (reading) => !reading?.begunAt,
  });
  if (!accept)
    throw new LazyError("not_found", `Accept not found on ${task.code}. Look at the task for its status.`);
  const view = await acceptReader(engine.db)(accept, task);
  if (view.state === "refused") throw notAcceptable(task.code, view.reasons);
  return view;
}
