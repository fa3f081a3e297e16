import type { Groups } from "./claims";

const HOUR_MS = 3_600_000;

/** How long a browser stays signed in once the provider has last confirmed the person. */
export const SESSION_BOUND_MS = 12 * HOUR_MS;

/** How long the map's memberships last once the provider has last listed the person's groups. */
export const GROUPS_BOUND_MS = 7 * 24 * HOUR_MS;

type Evidence = {
  /** The account was not linked to this login until now, so no earlier reading is about it. */
  isNewLink: boolean;
  /** The claim was missing before too, and in between the provider sent it for someone else. */
  cameForOthers: boolean;
};

/**
 * The groups that memberships should follow, or null to change nothing.
 * Many providers leave the claim out for a person in no group, but so does one that is set up wrongly.
 */
export function groupsToFollow(groups: Groups, { isNewLink, cameForOthers }: Evidence): string[] | null {
  if (Array.isArray(groups)) return groups;
  return isNewLink || (groups === "missing" && cameForOthers) ? [] : null;
}

/** What has outlived the provider's last word. */
export function lapsed(
  { confirmedAt, groupsAt }: { confirmedAt: Date; groupsAt: Date | null },
  now: Date,
): { sessionsBefore: Date | null; memberships: boolean } {
  const sessionsEnd = new Date(confirmedAt.getTime() + SESSION_BOUND_MS);
  return {
    sessionsBefore: sessionsEnd <= now ? sessionsEnd : null,
    memberships: !groupsAt || groupsAt.getTime() + GROUPS_BOUND_MS <= now.getTime(),
  };
}
