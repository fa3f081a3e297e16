import type { Engine } from "../../kernel/engine";

/** One missed reading may be a passing fault. */
const MISSED_READINGS = 3;

/** For the operator: whether the background readings fail, so that a lost group or a leaver goes unnoticed. */
export async function signOnProblem({ db, env, now }: Engine): Promise<string | null> {
  if (!env.signOn) return null;
  const confirmedAt = { lt: new Date(now().getTime() - MISSED_READINGS * env.signOn.recheckMs) };
  const unconfirmed = await db.signOnIdentity.count({
    where: { sealedRefreshToken: { not: null }, suspendedAt: null, confirmedAt },
  });
  if (!unconfirmed) return null;
  const who = unconfirmed === 1 ? "1 person" : `${unconfirmed} people`;
  return `The provider has not confirmed ${who} at the last ${MISSED_READINGS} readings, so a change of their groups goes unnoticed. The log has the cause, under "A sign-on was not confirmed".`;
}
