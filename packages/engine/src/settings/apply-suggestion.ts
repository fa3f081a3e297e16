import { LazyError } from "@lazy/core/errors";
import { mergeToml } from "@lazy/core/settings/merge-toml";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findProject } from "../access/scope";
import type { Engine } from "../engine";
import { type checkSettingsInput, saveSettings, saveSettingsInput } from "./save-settings";
import type { SettingsView } from "./show-settings";

/** Sets a proposal's keys in the Configuration, as a new revision. Applying it again changes nothing. */
export async function applySuggestion(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof checkSettingsInput>,
): Promise<SettingsView> {
  const { project } = await findProject(engine, caller, input.project, "administer");
  const latest = await engine.db.configuration.findFirst({
    where: { projectId: project.id },
    orderBy: { revision: "desc" },
  });
  const toml = withProposal(latest?.toml ?? "", input.toml);
  return saveSettings(engine, caller, { ...input, toml, revision: latest?.revision ?? 0 });
}

export function withProposal(configuration: string, proposal: string): string {
  const merged = saveSettingsInput.shape.toml.safeParse(mergeToml(configuration, proposal));
  if (!merged.success)
    throw new LazyError("invalid", "With the proposal, the Configuration would be too long. Shorten either.");
  return merged.data;
}
