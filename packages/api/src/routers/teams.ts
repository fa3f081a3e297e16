import { teamInput } from "@lazy/engine/access/scope";
import { removeModelKey } from "@lazy/engine/model-keys/remove-model-key";
import { modelKeyInput, setModelKey, setModelKeyInput } from "@lazy/engine/model-keys/set-model-key";
import { createDeployKey } from "@lazy/engine/teams/create-deploy-key";
import { createTeam, createTeamInput } from "@lazy/engine/teams/create-team";
import { invite, inviteInput } from "@lazy/engine/teams/invitations";
import { showTeam } from "@lazy/engine/teams/show-team";
import { asPerson, person, router } from "../procedures";

export const teams = router({
  create: person.input(createTeamInput).mutation(asPerson(createTeam)),
  get: person.input(teamInput).query(asPerson(showTeam)),
  invite: person.input(inviteInput).mutation(asPerson(invite)),
  setModelKey: person.input(setModelKeyInput).mutation(asPerson(setModelKey)),
  removeModelKey: person.input(modelKeyInput).mutation(asPerson(removeModelKey)),
  createDeployKey: person.input(teamInput).mutation(asPerson(createDeployKey)),
});
