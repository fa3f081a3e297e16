import { allows } from "@lazy/core/access/roles";
import type { Account } from "@lazy/core/forge/facts";
import type { ForgeLink, User } from "@lazy/db/client";
import { isUniqueViolation } from "@lazy/db/client";
import { unsuspended } from "../kernel/access/suspended";
import type { Engine } from "../kernel/engine";

/** An account elsewhere. For a forge, `issuer` is the address of its API. */
type ExternalAccount = { issuer: string; subject: string; login: string };

/**
 * Links the account to this person, replacing any other of that issuer. False if someone else has linked it.
 */
export async function linkIdentity(
  { db }: Engine,
  userId: string,
  account: ExternalAccount,
): Promise<boolean> {
  const where = { userId_issuer: { userId, issuer: account.issuer } };
  try {
    await db.identity.upsert({ where, create: { userId, ...account }, update: account });
    return true;
  } catch (error) {
    if (isUniqueViolation(error)) return false;
    throw error;
  }
}

/** The id of whoever has linked the account. The login may have changed since, so it is stored again. */
export async function findByIdentity(
  { db }: Engine,
  { login, ...where }: ExternalAccount,
): Promise<string | null> {
  const [identity] = await db.identity.updateManyAndReturn({ where, data: { login } });
  return identity?.userId ?? null;
}

/** The member who has linked this forge account, and may steer the team's tasks. */
export async function findLinkedMember(
  { engine, link }: { engine: Engine; link: ForgeLink },
  account: Account,
): Promise<User | null> {
  if (account.isBot) return null;
  const member = await engine.db.membership.findFirst({
    where: {
      teamId: link.teamId,
      user: {
        identities: { some: { issuer: link.apiUrl, subject: account.id } },
        ...unsuspended(engine.env),
      },
    },
    include: { user: true },
  });
  return member && allows(member.role, "steer") ? member.user : null;
}
