import { LazyError } from "@lazy/core/errors";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";
import { mayUsePassword } from "../accounts/new-account";
import { followGroups } from "./follow-groups";
import { lockIdentity } from "./record-claims";

/** What the person's groups gave goes with the link. */
export async function unlinkSignOn(engine: Engine, { userId }: Person): Promise<void> {
  await transact(engine, async (change) => {
    const { tx, env } = change;
    await lockIdentity(change, userId);
    if (!mayUsePassword(env, await tx.user.findUniqueOrThrow({ where: { id: userId } })))
      throw new LazyError(
        "forbidden",
        "You have no password to sign in with, so this would lock you out. Ask the operator for a reset link.",
      );
    await tx.signOnIdentity.deleteMany({ where: { userId } });
    await followGroups(change, userId, []);
  });
}
