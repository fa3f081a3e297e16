import { join } from "node:path";
import type { Engine } from "./engine";

type Named = { team: { slug: string }; project: { slug: string } };

/** The project's one bare repository. */
export function repoOf(engine: Engine, projectId: string): string {
  return join(engine.env.dataDir, "repos", `${projectId}.git`);
}

export function projectName({ team, project }: Named): string {
  return `${team.slug}/${project.slug}`;
}

export function projectUrl(engine: Engine, named: Named): string {
  return `${engine.env.publicUrl}/${projectName(named)}`;
}

export function schedulesUrl(engine: Engine, named: Named): string {
  return `${projectUrl(engine, named)}/schedules`;
}

export function taskUrl(engine: Engine, named: Named, code: string): string {
  return `${projectUrl(engine, named)}/tasks/${code}`;
}

export function gitPath(named: Named): string {
  return `/git/${projectName(named)}.git`;
}
