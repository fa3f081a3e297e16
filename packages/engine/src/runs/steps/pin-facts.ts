import { isCluster } from "@lazy/core/clusters/children";
import { factsPrompt } from "@lazy/core/prompts/facts-prompt";
import { agentProfiles } from "@lazy/core/settings/choose-agent";
import type { Settings } from "@lazy/core/settings/schema";
import { branchOf } from "../../branches/branch-of";
import type { Change } from "../../kernel/change";
import type { TurnRun } from "../lease";

function currentFacts({ task, turn }: TurnRun, settings: Settings): string {
  const driver = isCluster(task) && {
    profiles: agentProfiles(settings),
    ownProfile: turn.agent,
    fixRounds: settings.cluster.max_child_fix_rounds,
  };
  return factsPrompt({ target: branchOf(task).target, automation: settings.automation, driver });
}

/**
 * A system prompt keeps the facts that its conversation began with, since a provider caches by prefix. Once they
 * have changed, each turn's opening has the current ones, even if they change back.
 */
export async function pinFacts(
  { tx }: Change,
  held: TurnRun,
  settings: Settings,
): Promise<{ pinned: string; changedFacts: string | null }> {
  const { task, turn } = held;
  const current = currentFacts(held, settings);
  // Neither of these has a conversation that goes on.
  if (turn.harness === "command" || turn.kind === "review") return { pinned: current, changedFacts: null };
  const kept = task.briefedHarness === turn.harness ? task.briefedFacts : null;
  const pinned = kept ?? current;
  const factsChanged = kept !== null && (task.factsChanged || kept !== current);
  if (pinned !== task.briefedFacts || factsChanged !== task.factsChanged)
    await tx.task.updateMany({ where: { id: task.id }, data: { briefedFacts: pinned, factsChanged } });
  return { pinned, changedFacts: factsChanged ? current : null };
}
