import { teamInput } from "@lazy/engine/access/scope";
import { listAudit, listAuditInput } from "@lazy/engine/audit/list-audit";
import { keyInput, providerInput, removeModelKey, setModelKey } from "@lazy/engine/model-keys/stored-keys";
import { createDeployKey } from "@lazy/engine/teams/create-deploy-key";
import { createTeam, createTeamInput } from "@lazy/engine/teams/create-team";
import { deleteTeam, deleteTeamInput } from "@lazy/engine/teams/delete-team";
import {
  invite,
  inviteInput,
  listInvitations,
  revokeInvitation,
  revokeInvitationInput,
} from "@lazy/engine/teams/invitations";
import { memberInput, removeMember, setRole, setRoleInput } from "@lazy/engine/teams/members";
import { showTeam } from "@lazy/engine/teams/show-team";
import { asPerson, person, router } from "../procedures";

export const teams = router({
  create: person.input(createTeamInput).mutation(asPerson(createTeam)),
  get: person.input(teamInput).query(asPerson(showTeam)),
  delete: person.input(deleteTeamInput).mutation(asPerson(deleteTeam)),
  invite: person.input(inviteInput).mutation(asPerson(invite)),
  invitations: person.input(teamInput).query(asPerson(listInvitations)),
  revokeInvitation: person.input(revokeInvitationInput).mutation(asPerson(revokeInvitation)),
  setRole: person.input(setRoleInput).mutation(asPerson(setRole)),
  removeMember: person.input(memberInput).mutation(asPerson(removeMember)),
  setModelKey: person.input(teamInput.extend(keyInput.shape)).mutation(asPerson(setModelKey)),
  removeModelKey: person.input(teamInput.extend(providerInput.shape)).mutation(asPerson(removeModelKey)),
  createDeployKey: person.input(teamInput).mutation(asPerson(createDeployKey)),
  audit: person.input(listAuditInput).query(asPerson(listAudit)),
});
