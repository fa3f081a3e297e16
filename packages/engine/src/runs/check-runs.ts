import { partialCheck } from "@lazy/core/accept/warnings";
import { LazyError } from "@lazy/core/errors";
import type { CheckResult } from "@lazy/core/evidence/checks";
import type { Outcome } from "@lazy/core/runner/protocol";
import { SYSTEM } from "../kernel/access/by";
import { settingsOf } from "../kernel/settings-of";
import { signalTask, taskTopics, topics } from "../kernel/topics";
import type { AgentlessRules } from "./agentless";
import { addCheckOutput } from "./check-output";
import { commonAssignment } from "./common-assignment";
import { pinMerge, wakeAfterCheck } from "./queue-check";
import { checkSettings, OWN_CHECK } from "./read-checks";

const OF_TASK = { task: { select: { id: true, code: true, projectId: true, parentId: true } } } as const;

/** Only the project's own commands give a result. A worker that dies or has no sandbox says nothing of the work. */
function resultOf(outcome: Outcome): CheckResult | null {
  if (outcome.kind === "completed") return "passed";
  return outcome.kind === "failed" && outcome.cause !== "no_sandbox" ? "failed" : null;
}

/** The runner's side of `accept_check`. */
export const CHECK_RUNS: AgentlessRules = {
  isRetried: true,
  cutShort: "The check was cut short.",

  async assign(engine, lease, project) {
    const settings = settingsOf(engine, project);
    const { accept_check: command, accept_check_timeout } = settings.automation;
    if (!command) throw new LazyError("nothing_to_check", "The project no longer has an accept_check.");
    // The settings may have changed while the check was queued.
    const { commit, onto, target, task } = await engine.db.check.update({
      where: { id: lease.run_id },
      data: {
        command,
        settings: await checkSettings(engine, engine.db, project.id),
        startedAt: engine.now(),
      },
      include: OF_TASK,
    });
    engine.signals.publish([...taskTopics(task), topics.queue(project.id)]);
    const ref = await pinMerge(engine, task, commit);
    return {
      ...(await commonAssignment(engine, lease, project, settings)),
      kind: "check",
      branch: { name: target, head: onto, floor: onto, target, target_head: onto },
      loose: null,
      rescues: [{ ref, commit }],
      commit,
      task_code: task.code,
      author: settings.identity,
      check: { command, timeout_s: accept_check_timeout },
    };
  },

  onOutput: addCheckOutput,

  onRetry: (change, id) =>
    addCheckOutput(change, id, [
      {
        type: "notice",
        level: "info",
        text: "Its worker or its snapshot went away, so the check starts afresh.",
      },
    ]),

  async onEnd(change, id, outcome) {
    const { tx, now } = change;
    const check = await tx.check.findUniqueOrThrow({ where: { id }, include: OF_TASK });
    const { task, taskId, onto, tree, settings } = check;
    const result = check.startedAt && resultOf(outcome);
    const missing = (outcome.kind === "completed" && outcome.report) || null;
    const disagreeing = {
      taskId,
      onto,
      tree,
      settings,
      result: result === "passed" ? "failed" : "passed",
    } as const;
    // A test that is flaky stays so when the target moves.
    const flakyBefore = { taskId, ...OWN_CHECK, head: check.head, isFlaky: true };
    const isFlaky =
      result !== null && (await tx.check.count({ where: { OR: [disagreeing, flakyBefore] } })) > 0;
    const tail = check.tail || ("detail" in outcome ? outcome.detail : "");
    // An accept may have joined the check since it was read.
    const { acceptId } = await tx.check.update({
      where: { id },
      data: { result, missing, isFlaky, tail, endedAt: now },
      select: { acceptId: true },
    });
    if (missing)
      await tx.journalEntry.createMany({
        data: { taskId, ...SYSTEM, text: partialCheck(missing).message, createdAt: now },
      });
    await wakeAfterCheck(change, { taskId, acceptId });
    signalTask(change, task);
  },
};
