import { isCluster } from "@lazy/core/clusters/children";
import type { Instructions } from "@lazy/core/prompts/lazy-md";
import { REVIEWER_SYSTEM_PROMPT } from "@lazy/core/prompts/review-prompts";
import { systemPrompt } from "@lazy/core/prompts/system-prompt";
import { branchOf } from "../../branches/branch-of";
import type { Change } from "../../kernel/change";
import type { TurnRun } from "../lease";

/** Every turn of the author's conversation gets the same one. A reviewer has its own, with no LAZY.md. */
export async function writeSystemPrompt(
  { tx }: Change,
  { task, turn }: TurnRun,
  facts: string,
  instructions: Instructions,
): Promise<string> {
  if (turn.kind === "review") return REVIEWER_SYSTEM_PROMPT;
  const instructionFiles = instructions.files.map(({ path }) => path);
  if (instructionFiles.join() !== turn.instructionFiles.join())
    await tx.turn.update({ where: { id: turn.id }, data: { instructionFiles }, select: { id: true } });
  const { name: branch } = branchOf(task);
  return systemPrompt({ code: task.code, branch, isDriver: isCluster(task), facts, instructions });
}
