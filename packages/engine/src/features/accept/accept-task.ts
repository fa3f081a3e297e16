import { headMoved, isReviewed, notAcceptable } from "@lazy/core/accept/blockers";
import { GATES } from "@lazy/core/accept/gates";
import { isCluster } from "@lazy/core/clusters/children";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { AcceptView } from "@lazy/core/tasks/views";
import { commitMessageInput, proseInput, shaInput } from "@lazy/core/text/inputs";
import type { Accept } from "@lazy/db/client";
import { z } from "zod";
import { branchOf } from "../../branches/branch-of";
import { actOn, type Receipt } from "../../kernel/access/act";
import { audit } from "../../kernel/access/audit";
import { type By, byCaller } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, type TaskScope, taskInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { projectMask } from "../../kernel/project-variables";
import type { Task } from "../../kernel/task";
import { signalQueue } from "../../kernel/topics";
import { transitionTask } from "../../lifecycle/change-task";
import { UNREAD, WAKING_ARRIVAL } from "../../lifecycle/inputs";
import { withVerdict } from "../../lifecycle/journal";
import { remeasure } from "../../lifecycle/remeasure";
import { acceptReader } from "./accept-view";
import { approve, filesInput } from "./approve-files";
import { evaluateAsLastSeen } from "./evaluate-accept";
import { acceptMessage } from "./landing-message";
import { verdictsById, verdictsInput } from "./verdicts";

export const acceptTaskInput = taskInput.extend({
  head: shaInput.nullish().describe("Refuse unless the branch is at this commit."),
  message: commitMessageInput
    .min(1, "a commit's message cannot be empty; leave it out to use the task's own")
    .optional()
    .describe("Replaces the commit's message."),
  reason: proseInput.optional().describe("Why a driver accepts over a review that holds. A person sees it."),
  override: z
    .array(z.enum(GATES, `use one of ${GATES.join(", ")}`))
    .max(GATES.length)
    .optional(),
  approve_files: filesInput.optional(),
  verdicts: verdictsInput,
});

type Input = Omit<z.infer<typeof acceptTaskInput>, "project" | "task" | "verdicts"> & {
  verdict?: string | undefined;
};

/** Records the accept and makes the task `merging`. A control worker then checks and lands it. */
export async function acceptTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof acceptTaskInput>,
): Promise<Receipt & AcceptView> {
  const scope = await findTask(engine, caller, input, "steer");
  const verdict = verdictsById([scope.task], input.verdicts).get(scope.task.id);
  const request = await prepareAccept(engine, caller, scope, { ...input, verdict });
  let seen = scope.task;
  return actOn(engine, caller, scope, async (change, locked, by) => {
    seen = locked;
    return acceptReader(change.tx)(await request(change, locked, by), locked);
  }).catch(async (error: unknown) => {
    // The full list of reasons needs git, so it is computed outside the transaction.
    if (!isLazyError(error, "not_acceptable")) throw error;
    const { blockers } = await evaluateAsLastSeen(engine, scope.project, seen, {
      actor: byCaller(caller).actor,
      reviewedHead: input.head ?? undefined,
      overrides: overridesOf(caller, input),
    });
    throw notAcceptable(seen.code, blockers);
  });
}

/** Does an accept's work in git, and gives the write that queues it. That refuses before it has written. */
export async function prepareAccept(
  engine: Engine,
  caller: Steerer,
  scope: TaskScope,
  input: Input,
): Promise<(change: Change, locked: Task, by: By) => Promise<Accept>> {
  const overrides = overridesOf(caller, input);
  const seen = await remeasure(engine, scope.project, scope.task);
  const { approve_files: files = [] } = input;
  const mask = files.length ? await projectMask(engine, scope.project.id) : null;
  const isPerson = byCaller(caller).actor === "human";
  const wordedHead = seen.branch?.head;
  const words = wordedHead ? await acceptMessage(engine, seen, { text: input.message, isPerson }) : null;
  return async (change, locked, by) => {
    assertMay("accept", locked);
    if (
      locked.resumeAt &&
      (await change.tx.turnInput.count({
        where: { taskId: locked.id, ...UNREAD, ...WAKING_ARRIVAL },
      }))
    )
      throw new LazyError(
        "busy",
        `${locked.code} is about to take up a new child. Wait for that turn, or stop it.`,
      );
    const { head, target } = branchOf(locked);
    if (!isReviewed(head, input.head ?? undefined)) throw notAcceptable(locked.code, [headMoved(head)]);
    if (head !== wordedHead) throw new LazyError("busy", `${locked.code} has just changed. Accept it again.`);
    const judged = await withVerdict(change, locked, by, input.verdict);
    const task = mask ? await approve(change, judged, by, files, mask) : judged;
    const accept = await change.tx.accept.create({
      data: {
        taskId: task.id,
        ...by,
        ...words,
        target,
        head,
        overrides,
        overrideReason: input.reason || null,
        createdAt: change.now,
      },
    });
    const kind = overrides.length ? `accept_asked_over_${overrides.join("_and_")}` : "accept_asked";
    await transitionTask(change, task, { type: "accept_asked" }, { kind, by });
    if (overrides.length) {
      const detail = `${task.code}: the ${overrides.join(" and the ")}. ${input.reason ?? ""}`;
      await audit(change, scope, by, "gate.overridden", detail);
    }
    if (overrides.length && input.reason) {
      const text = `Accept over the ${overrides.join(" and the ")}: ${input.reason}`;
      await change.tx.journalEntry.create({ data: { taskId: task.id, ...by, text, createdAt: change.now } });
    }
    await change.enqueue("accept.land", accept.id);
    signalQueue(change, task.projectId);
    return accept;
  };
}

/** A person may override any gate, and a driver the review, by giving a reason. */
function overridesOf(caller: Steerer, { override = [], reason }: Input): string[] {
  if (caller.kind === "person" && caller.actor === "human")
    return GATES.filter((gate) => override.includes(gate));
  return caller.kind === "turn" && isCluster(caller.task) && reason ? ["review"] : [];
}
