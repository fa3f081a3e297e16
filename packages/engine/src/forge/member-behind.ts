import { allows } from "@lazy/core/access/roles";
import type { Account } from "@lazy/core/forge/facts";
import type { ForgeLink, User } from "@lazy/db/client";
import type { Engine } from "../engine";

/** The member who has linked this account, and may steer the team's tasks. An id means nothing on another GitHub. */
export async function memberBehind(
  { engine, link }: { engine: Engine; link: ForgeLink },
  account: Account,
): Promise<User | null> {
  if (account.isBot || !(await engine.db.githubApp.count({ where: { apiUrl: link.apiUrl } }))) return null;
  const member = await engine.db.membership.findFirst({
    where: { teamId: link.teamId, user: { githubId: account.id } },
    include: { user: true },
  });
  return member && allows(member.role, "steer") ? member.user : null;
}
