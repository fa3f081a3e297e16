import { isReviewed, notAcceptable } from "@lazy/core/accept/blockers";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { AcceptView } from "@lazy/core/tasks/views";
import { shaInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { branchOf } from "../tasks/branch-of";
import { byPerson, changeTask, lockTask } from "../tasks/change-task";
import { transact } from "../transact";
import { acceptView } from "./accept-view";
import { blockersAsLastSeen } from "./weigh-accept";

export const acceptTaskInput = taskInput.extend({
  /** The head that the reviewer saw. If the branch is elsewhere, the accept is refused. */
  head: shaInput.nullish(),
});

/** Records the accept and holds the task still. A control worker then checks it and lands it. */
export async function acceptTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof acceptTaskInput>,
): Promise<AcceptView> {
  const scope = await findTask(engine, caller, input, "steer");
  const reviewed = input.head ?? undefined;
  const { task, accept } = await transact(engine, async (change) => {
    const task = await lockTask(change, scope.task.id);
    assertMay("accept", task);
    const { head, target } = branchOf(task);
    if (!isReviewed(head, reviewed)) return { task, accept: null };
    const by = byPerson(caller);
    const accept = await change.tx.accept.create({
      data: { taskId: task.id, ...by, statusBefore: task.status, target, head, createdAt: change.now },
    });
    await changeTask(change, task, { kind: "accept_asked", by }, { status: "merging" });
    await change.owe("accept.land", accept.id);
    return { task, accept };
  });
  if (!accept) throw notAcceptable(task.code, await blockersAsLastSeen(engine, task, reviewed));
  return acceptView(accept);
}
