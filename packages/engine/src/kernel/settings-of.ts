import { checkLayer } from "@lazy/core/settings/check-layer";
import { type Layers, resolveSettings } from "@lazy/core/settings/layers";
import type { Settings } from "@lazy/core/settings/schema";
import type { Project } from "@lazy/db/client";
import type { Change, ProjectSettings } from "./change";

type Texts = Pick<Project, "settingsToml" | "configurationToml">;

export function layersOf({ env }: Pick<Change, "env">, project: Texts): Layers {
  return { file: project.settingsToml, configuration: project.configurationToml, ceilings: env.ceilings };
}

export function settingsOf(install: Pick<Change, "env">, project: Texts): Settings {
  return resolveSettings(layersOf(install, project));
}

/** What is wrong or ignored in the repository's files and in the Configuration. */
export function noticesOf(project: Texts & Pick<Project, "settingsNotices">): string[] {
  const layers = { file: project.settingsToml, configuration: project.configurationToml };
  const { faults, warnings } = checkLayer(layers, "configuration");
  const leftOut = faults.map((fault) => `${fault} Until you correct it, Lazy goes without this value.`);
  return [...project.settingsNotices, ...leftOut, ...warnings];
}

/** Selects what a transaction keeps of a project. */
export const PROJECT_SETTINGS = { teamId: true, settingsToml: true, configurationToml: true } as const;

type Reader = Pick<Change, "env" | "tx"> & Partial<Pick<Change, "projects">>;

/** A transaction reads each project once. */
export async function readProject({ tx, projects }: Reader, id: string): Promise<ProjectSettings> {
  const project =
    projects?.get(id) ?? (await tx.project.findUniqueOrThrow({ where: { id }, select: PROJECT_SETTINGS }));
  projects?.set(id, project);
  return project;
}

/** The settings of a task's project, as they are now. */
export async function readSettings(reader: Reader, task: { projectId: string }): Promise<Settings> {
  return settingsOf(reader, await readProject(reader, task.projectId));
}
