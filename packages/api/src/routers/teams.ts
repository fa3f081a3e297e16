import { keyInput, providerInput, removeModelKey, setModelKey } from "@lazy/engine/connections/stored-keys";
import { createDeployKey } from "@lazy/engine/features/teams/create-deploy-key";
import { createTeam, createTeamInput } from "@lazy/engine/features/teams/create-team";
import { deleteTeam, deleteTeamInput } from "@lazy/engine/features/teams/delete-team";
import {
  invite,
  inviteInput,
  listInvitations,
  revokeInvitation,
  revokeInvitationInput,
} from "@lazy/engine/features/teams/invitations";
import { listAudit, listAuditInput } from "@lazy/engine/features/teams/list-audit";
import { memberInput, removeMember, setRole, setRoleInput } from "@lazy/engine/features/teams/members";
import { showTeam } from "@lazy/engine/features/teams/show-team";
import { teamInput } from "@lazy/engine/kernel/access/scope";
import { accessMaker, accountHolder, asPerson, person, router } from "../procedures";

export const teams = router({
  create: accountHolder.input(createTeamInput).mutation(asPerson(createTeam)),
  get: person.input(teamInput).query(asPerson(showTeam)),
  delete: person.input(deleteTeamInput).mutation(asPerson(deleteTeam)),
  invite: accessMaker.input(inviteInput).mutation(asPerson(invite)),
  invitations: person.input(teamInput).query(asPerson(listInvitations)),
  revokeInvitation: person.input(revokeInvitationInput).mutation(asPerson(revokeInvitation)),
  setRole: person.input(setRoleInput).mutation(asPerson(setRole)),
  removeMember: person.input(memberInput).mutation(asPerson(removeMember)),
  setModelKey: person.input(teamInput.extend(keyInput.shape)).mutation(asPerson(setModelKey)),
  removeModelKey: person.input(teamInput.extend(providerInput.shape)).mutation(asPerson(removeModelKey)),
  createDeployKey: person.input(teamInput).mutation(asPerson(createDeployKey)),
  audit: person.input(listAuditInput).query(asPerson(listAudit)),
});
