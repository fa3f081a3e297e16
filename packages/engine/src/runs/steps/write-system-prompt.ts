import { isCluster } from "@lazy/core/clusters/children";
import { type Instructions, NO_INSTRUCTIONS } from "@lazy/core/prompts/lazy-md";
import { REVIEWER_SYSTEM_PROMPT } from "@lazy/core/prompts/review-prompts";
import { systemPrompt } from "@lazy/core/prompts/system-prompt";
import { agentProfiles } from "@lazy/core/settings/choose-agent";
import type { Settings } from "@lazy/core/settings/schema";
import type { Turn } from "@lazy/db/client";
import { branchOf } from "../../branches/branch-of";
import type { Change } from "../../kernel/change";
import type { Task } from "../../kernel/task";

/** LAZY.md is for the turns that do the work or answer for it: neither a review nor a sync gets it. */
export async function writeSystemPrompt(
  { tx }: Change,
  {
    task,
    turn,
    settings,
    instructions: found,
  }: { task: Task; turn: Turn; settings: Settings; instructions: Instructions },
): Promise<string> {
  if (turn.kind === "review") return REVIEWER_SYSTEM_PROMPT;
  const instructions = turn.kind === "sync" ? NO_INSTRUCTIONS : found;
  const instructionFiles = instructions.files.map(({ path }) => path);
  if (instructionFiles.join() !== turn.instructionFiles.join())
    await tx.turn.update({ where: { id: turn.id }, data: { instructionFiles }, select: { id: true } });
  const { code } = task;
  const { name: branch, target } = branchOf(task);
  const driver = isCluster(task)
    ? {
        profiles: agentProfiles(settings),
        ownProfile: turn.agent,
        fixRounds: settings.cluster.max_child_fix_rounds,
        hasCheck: Boolean(settings.automation.accept_check),
      }
    : undefined;
  return systemPrompt({
    code,
    branch,
    target,
    services: Object.keys(settings.automation.services),
    check: settings.automation.accept_check,
    driver,
    instructions,
  });
}
