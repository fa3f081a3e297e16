import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput, visibleProjects } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { type ProjectView, projectViews } from "./project-view";

export const listProjectsInput = teamInput.partial().default({});

export async function listProjects(
  engine: Engine,
  caller: Person,
  { team }: z.infer<typeof listProjectsInput>,
): Promise<ProjectView[]> {
  if (team) await findTeam(engine, caller, team, "read");
  return projectViews(engine, await visibleProjects(engine, caller, { team }));
}
