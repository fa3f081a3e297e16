import {
  createToken,
  createTokenInput,
  listTokens,
  revokeToken,
  revokeTokenInput,
} from "@lazy/engine/accounts/api-tokens";
import { showAccount } from "@lazy/engine/accounts/show-account";
import { offersGithubSignIn, unlinkGithub } from "@lazy/engine/github/sign-in";
import { isSetupNeeded, setUp, setUpInput } from "@lazy/engine/install/first-run";
import {
  invitationInput,
  join,
  register,
  registerInput,
  showInvitation,
} from "@lazy/engine/teams/invitations";
import { anyone, asPerson, person, plainly, router } from "../procedures";

export const account = router({
  setupNeeded: anyone.query(plainly(isSetupNeeded)),
  setUp: anyone.input(setUpInput).mutation(plainly(setUp)),
  invitation: anyone.input(invitationInput).query(plainly(showInvitation)),
  register: anyone.input(registerInput).mutation(plainly(register)),
  join: person.input(invitationInput).mutation(asPerson(join)),
  offersGithub: anyone.query(plainly(offersGithubSignIn)),
  unlinkGithub: person.mutation(asPerson(unlinkGithub)),
  me: person.query(asPerson(showAccount)),
});

export const tokens = router({
  list: person.query(asPerson(listTokens)),
  create: person.input(createTokenInput).mutation(asPerson(createToken)),
  revoke: person.input(revokeTokenInput).mutation(asPerson(revokeToken)),
});
