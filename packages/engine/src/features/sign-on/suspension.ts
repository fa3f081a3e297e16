import type { Transaction } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { Env } from "../../kernel/env";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { followGroups } from "./follow-groups";
import { lockIdentity } from "./record-claims";

/** With passwords on, the provider decides only on what its groups give. It never shuts the operator out. */
export async function maySuspend(db: Transaction, env: Env, id: string): Promise<boolean> {
  if (env.passwords && !env.signOn?.teams.length) return false;
  const isInMappedTeam = { memberships: { some: { mappedRole: { not: null } } } };
  return (
    (await db.user.count({ where: { id, isOperator: false, ...(env.passwords && isInMappedTeam) } })) > 0
  );
}

/** Shuts a person out and takes nothing from them, since a provider does not say whether they have left. */
export async function suspend(change: Change, userId: string): Promise<void> {
  await change.tx.signOnIdentity.update({ where: { userId }, data: { suspendedAt: change.now } });
  await endSessions(change, { userId });
}

/** Someone suspended who signs in with a password or GitHub gets back all but what their groups gave. */
export async function resumeWithoutGroups(engine: Engine, userId: string): Promise<void> {
  if (!engine.env.signOn || !engine.env.passwords) return;
  await transact(engine, async (change) => {
    if (!(await lockIdentity(change, userId))?.suspendedAt) return;
    await followGroups(change, userId, []);
    await change.tx.signOnIdentity.update({ where: { userId }, data: { suspendedAt: null } });
  });
}

export async function endSessions(
  change: Change,
  where: { userId: string; createdAt?: { lt: Date } },
): Promise<void> {
  await change.tx.session.deleteMany({ where });
  change.signal(topics.access(where.userId));
}
