import {
  keyInput,
  listOwnKeys,
  providerInput,
  removeModelKey,
  setModelKey,
} from "@lazy/engine/connections/stored-keys";
import {
  createToken,
  createTokenInput,
  listTokens,
  revokeToken,
  revokeTokenInput,
} from "@lazy/engine/features/accounts/api-tokens";
import { isSetupNeeded, setUp, setUpInput } from "@lazy/engine/features/accounts/first-run";
import { newAccountInput } from "@lazy/engine/features/accounts/new-account";
import {
  addressInput,
  changePassword,
  changePasswordInput,
  createResetLink,
  mailResetLink,
  resetPassword,
  resetPasswordInput,
} from "@lazy/engine/features/accounts/passwords";
import { listSessions, revokeSession } from "@lazy/engine/features/accounts/sessions";
import { editAccount, editAccountInput, showAccount } from "@lazy/engine/features/accounts/show-account";
import { showSignInOptions, signUp } from "@lazy/engine/features/accounts/sign-up";
import {
  forgeAddressInput,
  linkLogin,
  linkLoginInput,
  listLogins,
  unlinkLogin,
} from "@lazy/engine/features/forges/logins";
import { offersGithubSignIn, unlinkGithub } from "@lazy/engine/features/github/sign-in";
import { unlinkSignOn } from "@lazy/engine/features/sign-on/unlink";
import {
  invitationInput,
  join,
  register,
  registerInput,
  showInvitation,
} from "@lazy/engine/features/teams/invitations";
import { accessMaker, accountHolder, anyone, asAnyone, asPerson, person, router } from "../procedures";

export const account = router({
  setupNeeded: anyone.query(asAnyone(isSetupNeeded)),
  setUp: anyone.input(setUpInput).mutation(asAnyone(setUp)),
  invitation: anyone.input(invitationInput).query(asAnyone(showInvitation)),
  register: anyone.input(registerInput).mutation(asAnyone(register)),
  join: accountHolder.input(invitationInput).mutation(asPerson(join)),
  offersGithub: anyone.query(asAnyone(offersGithubSignIn)),
  unlinkGithub: accountHolder.mutation(asPerson(unlinkGithub)),
  unlinkSignOn: accountHolder.mutation(asPerson(unlinkSignOn)),
  logins: accountHolder.query(asPerson(listLogins)),
  linkLogin: accessMaker.input(linkLoginInput).mutation(asPerson(linkLogin)),
  unlinkLogin: accountHolder.input(forgeAddressInput).mutation(asPerson(unlinkLogin)),
  me: person.query(asPerson(showAccount)),
  edit: accountHolder.input(editAccountInput).mutation(asPerson(editAccount)),
  waysIn: anyone.query(asAnyone(showSignInOptions)),
  signUp: anyone.input(newAccountInput).mutation(asAnyone(signUp)),
  changePassword: accessMaker.input(changePasswordInput).mutation(asPerson(changePassword)),
  mailResetLink: anyone.input(addressInput).mutation(asAnyone(mailResetLink)),
  createResetLink: accessMaker.input(addressInput).mutation(asPerson(createResetLink)),
  resetPassword: anyone.input(resetPasswordInput).mutation(asAnyone(resetPassword)),
  modelKeys: accountHolder.query(asPerson(listOwnKeys)),
  setModelKey: accountHolder.input(keyInput).mutation(asPerson(setModelKey)),
  removeModelKey: accountHolder.input(providerInput).mutation(asPerson(removeModelKey)),
});

export const sessions = router({
  list: accountHolder.query(asPerson(listSessions)),
  revoke: accountHolder.input(revokeTokenInput).mutation(asPerson(revokeSession)),
});

export const tokens = router({
  list: person.query(asPerson(listTokens)),
  create: accessMaker.input(createTokenInput).mutation(asPerson(createToken)),
  revoke: person.input(revokeTokenInput).mutation(asPerson(revokeToken)),
});
