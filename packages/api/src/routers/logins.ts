import {
  answerLogin,
  answerLoginInput,
  beginLogin,
  beginLoginInput,
  finishLogin,
  finishLoginInput,
  loginCodeInput,
  showLogin,
} from "@lazy/engine/features/accounts/logins";
import { accessMaker, anyone, asAnyone, asPerson, router } from "../procedures";

export const logins = router({
  begin: anyone.input(beginLoginInput).mutation(({ ctx, input }) => beginLogin(ctx.engine, input, ctx.from)),
  // A mutation, because each call counts against a limit on guessed codes.
  show: accessMaker.input(loginCodeInput).mutation(asPerson(showLogin)),
  answer: accessMaker.input(answerLoginInput).mutation(asPerson(answerLogin)),
  finish: anyone.input(finishLoginInput).mutation(asAnyone(finishLogin)),
});
