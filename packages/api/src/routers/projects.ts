import {
  keyInput,
  listProjectKeys,
  providerInput,
  removeModelKey,
  setModelKey,
} from "@lazy/engine/connections/stored-keys";
import { examineProject } from "@lazy/engine/features/doctor/examine-project";
import {
  removeWebhook,
  setWebhook,
  setWebhookInput,
  showWebhook,
} from "@lazy/engine/features/notifications/webhooks";
import { changeOrigin, changeOriginInput } from "@lazy/engine/features/projects/change-origin";
import { createProject, createProjectInput } from "@lazy/engine/features/projects/create-project";
import { createSample } from "@lazy/engine/features/projects/create-sample";
import { deleteProject, deleteProjectInput } from "@lazy/engine/features/projects/delete-project";
import { discardSnapshots } from "@lazy/engine/features/projects/discard-snapshots";
import { listProjects, listProjectsInput } from "@lazy/engine/features/projects/list-projects";
import { showOrigin } from "@lazy/engine/features/projects/show-origin";
import { showProject } from "@lazy/engine/features/projects/show-project";
import {
  listVariables,
  removeVariable,
  setVariable,
  setVariableInput,
  variableInput,
} from "@lazy/engine/features/settings/variables";
import { createProjectDeployKey } from "@lazy/engine/features/teams/create-deploy-key";
import {
  listProjectAdmins,
  setProjectAdmin,
  setProjectAdminInput,
} from "@lazy/engine/features/teams/project-admins";
import { projectInput, teamInput } from "@lazy/engine/kernel/access/scope";
import { followProject } from "@lazy/engine/views/follow-project";
import { asPerson, person, router } from "../procedures";

export const projects = router({
  create: person.input(createProjectInput).mutation(asPerson(createProject)),
  createSample: person.input(teamInput).mutation(asPerson(createSample)),
  list: person.input(listProjectsInput).query(asPerson(listProjects)),
  get: person.input(projectInput).query(asPerson(showProject)),
  origin: person.input(projectInput).query(asPerson(showOrigin)),
  changeOrigin: person.input(changeOriginInput).mutation(asPerson(changeOrigin)),
  createDeployKey: person.input(projectInput).mutation(asPerson(createProjectDeployKey)),
  doctor: person.input(projectInput).query(asPerson(examineProject)),
  delete: person.input(deleteProjectInput).mutation(asPerson(deleteProject)),
  discardSnapshots: person.input(projectInput).mutation(asPerson(discardSnapshots)),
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
