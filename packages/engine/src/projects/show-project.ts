import type { z } from "zod";
import type { Steerer } from "../access/caller";
import { findProject, type projectInput } from "../access/scope";
import type { Engine } from "../engine";
import { type ProjectView, projectView } from "./project-view";

export async function showProject(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof projectInput>,
): Promise<ProjectView> {
  return projectView(engine, await findProject(engine, caller, input.project, "read"));
}
