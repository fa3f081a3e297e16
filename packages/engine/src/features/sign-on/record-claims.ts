import { groupsToFollow } from "@lazy/core/sign-on/bounds";
import { type Claims, readGroups } from "@lazy/core/sign-on/claims";
import type { SignOnIdentity } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import type { SignOnSettings } from "../../kernel/sign-on-env";
import { followGroups } from "./follow-groups";

/** Held by whatever changes this person's link, or follows their groups. It comes before any team's lock. */
export async function lockIdentity({ tx }: Change, userId: string): Promise<SignOnIdentity | null> {
  await tx.$executeRaw`SELECT 1 FROM "User" WHERE id = ${userId}::uuid FOR NO KEY UPDATE`;
  return tx.signOnIdentity.findUnique({ where: { userId } });
}

/** Stores that the provider has confirmed this person, and follows their groups if they can be told. */
export async function recordClaims(
  change: Change,
  { groupsClaim }: SignOnSettings,
  { userId, issuer, missingSince }: SignOnIdentity,
  { claims, how }: { claims: Claims; how: "link" | "sign_in" | "refresh" },
): Promise<void> {
  const { tx, now } = change;
  const groups = readGroups(claims, groupsClaim);
  const isRefresh = how === "refresh";
  // A provider may send the claim at sign-in only, so for a refresh only other refreshes are evidence.
  const other =
    groups === "missing" &&
    missingSince &&
    (await tx.signOnIdentity.findFirst({
      where: { issuer, groupsAt: { gt: missingSince }, ...(isRefresh && { groupsByRefresh: true }) },
    }));
  const reading = Array.isArray(groups)
    ? { groupsAt: now, groupsByRefresh: isRefresh, missingSince: null, groupsProblem: null }
    : { missingSince: missingSince ?? now, groupsProblem: groups };
  await tx.signOnIdentity.update({
    where: { userId },
    data: { confirmedAt: now, suspendedAt: null, ...reading },
  });
  const toFollow = groupsToFollow(groups, { isNewLink: how === "link", cameForOthers: Boolean(other) });
  if (toFollow) await followGroups(change, userId, toFollow);
}
