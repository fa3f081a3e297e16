import { OTHER_CHANGES, type WrittenGroup, walkthroughInput } from "@lazy/core/evidence/walkthrough";
import { LIMITS } from "@lazy/core/limits";
import { assertMayDeclareFinal } from "@lazy/core/tasks/raised-items";
import { clip, harmless } from "@lazy/core/text/harmless";
import { commitMessageInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { taskWalkthrough } from "../../branches/task-walkthrough";
import { actOnOwn, type Receipt } from "../../kernel/access/act";
import type { TurnCaller } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { projectMask } from "../../kernel/project-variables";
import { readTask } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { openQuestions } from "../../lifecycle/open-questions";

export const declareFinalInput = z.object({
  note: z
    .string()
    .overwrite((note) => clip(harmless(note), LIMITS.eventChars))
    .optional()
    .describe("One or two sentences for the reviewer."),
  commit_message: commitMessageInput
    .optional()
    .describe(
      "The whole message of the commit that lands this task: a subject in the repository's style, a blank line, and why. It covers all the task's turns. Left out, your earlier one stands.",
    ),
  walkthrough: walkthroughInput
    .optional()
    .describe(
      "For a change of several files: all the task's changed files in groups, in the order that a reviewer should read them. Left out, your earlier one stands.",
    ),
});

/** What the agent may want to correct in its walkthrough. */
export type WalkthroughGaps = { unmatched_paths?: string[]; other_changes?: string[] };

const GAPS_NAMED = 50;

async function findGaps(engine: Engine, taskId: string, written: WrittenGroup[]): Promise<WalkthroughGaps> {
  const { groups, unmatched } = await taskWalkthrough(engine, await readTask(engine.db, taskId), written);
  const rest = groups.some(({ task }) => task) ? null : groups.find(({ title }) => title === OTHER_CHANGES);
  return {
    ...(unmatched.length > 0 && { unmatched_paths: unmatched.slice(0, GAPS_NAMED) }),
    ...(rest && { other_changes: rest.paths.slice(0, GAPS_NAMED) }),
  };
}

/** Marks the turn's work as done. The turn itself goes on until the agent stops. */
export async function declareFinal(
  engine: Engine,
  caller: TurnCaller,
  input: z.infer<typeof declareFinalInput>,
): Promise<Receipt & WalkthroughGaps> {
  const walkthrough =
    input.walkthrough && (await projectMask(engine, caller.task.projectId)).deep(input.walkthrough);
  const gaps = walkthrough ? await findGaps(engine, caller.task.id, walkthrough) : {};
  return actOnOwn(engine, caller, async (change, task, by) => {
    assertMayDeclareFinal((await openQuestions(change.tx, task.id)).filter(({ isOwn }) => isOwn));
    await change.tx.turn.update({
      where: { id: caller.turn.id },
      data: {
        declaredFinal: true,
        finalNote: input.note ?? null,
        ...(input.commit_message && { commitMessage: input.commit_message }),
      },
      select: { id: true },
    });
    await changeTask(
      change,
      task,
      { kind: "final_declared", by },
      walkthrough && { branch: { walkthrough } },
    );
    return gaps;
  });
}
