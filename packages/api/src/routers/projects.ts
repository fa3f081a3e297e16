import { projectInput, teamInput } from "@lazy/engine/access/scope";
import { createProject, createProjectInput } from "@lazy/engine/projects/create-project";
import { createSample } from "@lazy/engine/projects/create-sample";
import { examineProject } from "@lazy/engine/projects/examine-project";
import { followProject } from "@lazy/engine/projects/follow-project";
import { listProjects, listProjectsInput } from "@lazy/engine/projects/list-projects";
import { showProject } from "@lazy/engine/projects/show-project";
import { asPerson, person, router } from "../procedures";

export const projects = router({
  create: person.input(createProjectInput).mutation(asPerson(createProject)),
  createSample: person.input(teamInput).mutation(asPerson(createSample)),
  list: person.input(listProjectsInput).query(asPerson(listProjects)),
  get: person.input(projectInput).query(asPerson(showProject)),
  doctor: person.input(projectInput).query(asPerson(examineProject)),
  live: person
    .input(projectInput)
    .subscription(({ ctx, input, signal }) => followProject(ctx.engine, ctx.caller, input, signal)),
});
