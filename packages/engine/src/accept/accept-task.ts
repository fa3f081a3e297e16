import { isReviewed, notAcceptable } from "@lazy/core/accept/blockers";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { AcceptView } from "@lazy/core/tasks/views";
import { shaInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { branchOf } from "../tasks/branch-of";
import { changeTask } from "../tasks/change-task";
import { acceptView } from "./accept-view";
import { blockersAsLastSeen } from "./weigh-accept";

export const acceptTaskInput = taskInput.extend({
  head: shaInput
    .nullish()
    .describe("The head that was reviewed. If the branch is elsewhere, the accept is refused."),
});

/** Records the accept and holds the task still. A control worker then checks it and lands it. */
export async function acceptTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof acceptTaskInput>,
): Promise<Receipt & AcceptView> {
  const scope = await findTask(engine, caller, input, "steer");
  const reviewed = input.head ?? undefined;
  let seen = scope.task;
  return actOn(engine, caller, scope, async (change, task, by) => {
    seen = task;
    assertMay("accept", task);
    const { head, target } = branchOf(task);
    if (!isReviewed(head, reviewed)) throw new LazyError("not_acceptable", "The branch has moved.");
    const accept = await change.tx.accept.create({
      data: { taskId: task.id, ...by, statusBefore: task.status, target, head, createdAt: change.now },
    });
    await changeTask(change, task, { kind: "accept_asked", by }, { status: "merging" });
    await change.owe("accept.land", accept.id);
    return acceptView(accept);
  }).catch(async (error: unknown) => {
    // The whole list of reasons needs git, which has no place in a transaction.
    if (!isLazyError(error, "not_acceptable")) throw error;
    throw notAcceptable(seen.code, await blockersAsLastSeen(engine, seen, reviewed));
  });
}
