import { projectInput, teamInput } from "@lazy/engine/access/scope";
import {
  keyInput,
  listProjectKeys,
  providerInput,
  removeModelKey,
  setModelKey,
} from "@lazy/engine/model-keys/stored-keys";
import { removeWebhook, setWebhook, setWebhookInput, showWebhook } from "@lazy/engine/notifications/webhooks";
import { createProject, createProjectInput } from "@lazy/engine/projects/create-project";
import { createSample } from "@lazy/engine/projects/create-sample";
import { deleteProject, deleteProjectInput } from "@lazy/engine/projects/delete-project";
import { examineProject } from "@lazy/engine/projects/examine-project";
import { followProject } from "@lazy/engine/projects/follow-project";
import { listProjects, listProjectsInput } from "@lazy/engine/projects/list-projects";
import { showProject } from "@lazy/engine/projects/show-project";
import { listProjectAdmins, setProjectAdmin, setProjectAdminInput } from "@lazy/engine/teams/project-admins";
import {
  listVariables,
  removeVariable,
  setVariable,
  setVariableInput,
  variableInput,
} from "@lazy/engine/variables/variables";
import { asPerson, person, router } from "../procedures";

export const projects = router({
  create: person.input(createProjectInput).mutation(asPerson(createProject)),
  createSample: person.input(teamInput).mutation(asPerson(createSample)),
  list: person.input(listProjectsInput).query(asPerson(listProjects)),
  get: person.input(projectInput).query(asPerson(showProject)),
  doctor: person.input(projectInput).query(asPerson(examineProject)),
  delete: person.input(deleteProjectInput).mutation(asPerson(deleteProject)),
  admins: person.input(projectInput).query(asPerson(listProjectAdmins)),
  setAdmin: person.input(setProjectAdminInput).mutation(asPerson(setProjectAdmin)),
  modelKeys: person.input(projectInput).query(asPerson(listProjectKeys)),
  setModelKey: person.input(projectInput.extend(keyInput.shape)).mutation(asPerson(setModelKey)),
  removeModelKey: person.input(projectInput.extend(providerInput.shape)).mutation(asPerson(removeModelKey)),
  variables: person.input(projectInput).query(asPerson(listVariables)),
  setVariable: person.input(setVariableInput).mutation(asPerson(setVariable)),
  removeVariable: person.input(variableInput).mutation(asPerson(removeVariable)),
  webhook: person.input(projectInput).query(asPerson(showWebhook)),
  setWebhook: person.input(setWebhookInput).mutation(asPerson(setWebhook)),
  removeWebhook: person.input(projectInput).mutation(asPerson(removeWebhook)),
  live: person
    .input(projectInput)
    .subscription(({ ctx, input, signal }) => followProject(ctx.engine, ctx.caller, input, signal)),
});
