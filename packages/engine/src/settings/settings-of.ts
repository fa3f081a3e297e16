import { type Layers, resolveSettings } from "@lazy/core/settings/layers";
import type { Settings } from "@lazy/core/settings/schema";
import type { Project } from "@lazy/db/client";
import type { Change } from "../transact";

type Texts = Pick<Project, "settingsToml" | "configurationToml">;

export function layersOf({ env }: Pick<Change, "env">, project: Texts): Layers {
  return { file: project.settingsToml, configuration: project.configurationToml, ceilings: env.ceilings };
}

export function settingsOf(install: Pick<Change, "env">, project: Texts): Settings {
  return resolveSettings(layersOf(install, project));
}

/** The settings of a task's project, as they are now. */
export async function readSettings(
  change: Pick<Change, "env" | "tx">,
  task: { projectId: string },
): Promise<Settings> {
  const select = { settingsToml: true, configurationToml: true };
  return settingsOf(
    change,
    await change.tx.project.findUniqueOrThrow({ where: { id: task.projectId }, select }),
  );
}
