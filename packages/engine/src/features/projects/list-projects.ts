import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findVisibleTeam, teamInput } from "../../kernel/access/scope";
import { visibleProjects } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { type ProjectView, projectViews } from "./project-view";

export const listProjectsInput = teamInput.partial().default({});

export async function listProjects(
  engine: Engine,
  caller: Person,
  { team }: z.infer<typeof listProjectsInput>,
): Promise<ProjectView[]> {
  if (team) await findVisibleTeam(engine, caller, team);
  return projectViews(engine, await visibleProjects(engine, caller, { team }));
}
