import { looseFilesPrompt } from "@lazy/core/prompts/loose-files-prompt";
import { systemPrompt } from "@lazy/core/prompts/system-prompt";
import { workPrompt } from "@lazy/core/prompts/work-prompt";
import type { Step } from "@lazy/core/runner/protocol";
import type { Decision } from "@lazy/core/turns/next-step";
import type { Task, Turn } from "@lazy/db/client";
import type { Held } from "../runs/lease";
import { branchOf } from "../tasks/branch-of";
import { keepingRef } from "../tasks/task-refs";
import type { Change } from "../transact";
import { addToTranscript } from "./transcript";

/** Gathers the facts for the step that was decided on, and has core write its prompts. */
export async function writeStep(
  change: Change,
  { task, run }: Held,
  turn: Turn,
  decided: Extract<Decision, { kind: "step" }> & { commitSubjects: string[] },
): Promise<Step> {
  const notice = (text: string) => addToTranscript(change, turn, [{ type: "notice", level: "info", text }]);
  const { name: branch, target } = branchOf(task);
  const step = {
    index: run.stepIndex + 1,
    name: decided.name,
    system_prompt: systemPrompt({ code: task.code, branch, target }),
  };

  if (decided.name === "loose_files") {
    await notice("Some files are not committed. Lazy asks the agent to commit or discard them.");
    const prompt = looseFilesPrompt({ paths: task.loosePaths, count: task.looseCount });
    return { ...step, prompt, fresh_conversation: false };
  }

  const briefed = !decided.freshConversation && task.briefedHarness === turn.harness;
  if (!briefed && task.briefedHarness) {
    await notice(
      "The earlier conversation cannot be continued. A new one begins, with a summary of the work so far.",
    );
    await change.tx.task.update({
      where: { id: task.id },
      data: { briefedHarness: null },
      select: { id: true },
    });
  }
  const prompt = await writeWorkPrompt(change, task, {
    briefed,
    rescues: run.rescuesGiven,
    commits: decided.commitSubjects,
  });
  await change.tx.turn.update({ where: { id: turn.id }, data: { prompt }, select: { id: true } });
  return { ...step, prompt, fresh_conversation: !briefed };
}

async function writeWorkPrompt(
  { tx }: Change,
  task: Task,
  { briefed, rescues, commits }: { briefed: boolean; rescues: string[]; commits: string[] },
): Promise<string> {
  const turns = await tx.turn.findMany({
    where: { taskId: task.id },
    select: {
      sequence: true,
      report: true,
      ending: true,
      feedback: { include: { author: { select: { name: true } } } },
    },
    orderBy: { sequence: "asc" },
  });
  const earlier = turns.slice(0, -1);
  const lastEnding = earlier.at(-1)?.ending;
  return workPrompt({
    goal: task.goal,
    prompt: task.prompt,
    briefed,
    earlier: {
      commits,
      turns: earlier.map(({ sequence, report, feedback }) => ({
        sequence,
        report,
        feedback: feedback?.deliveredAt ? feedback.text : null,
      })),
    },
    feedback: turns.flatMap(({ feedback }) =>
      feedback && !feedback.deliveredAt ? { author: feedback.author.name, text: feedback.text } : [],
    ),
    rescueRefs: rescues.map((commit) => keepingRef(task.id, "rescued", commit)),
    previousTurnCutOff: lastEnding === "crashed" || lastEnding === "stopped",
  });
}
