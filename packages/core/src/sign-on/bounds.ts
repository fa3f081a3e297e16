import type { Groups } from "./claims";

const HOUR_MS = 3_600_000;

/** How long a browser stays signed in once the provider has last confirmed the person. */
export const SESSION_BOUND_MS = 12 * HOUR_MS;

/** How long a person's access lasts after the provider's last word, and their mapped teams once suspended. */
const ACCESS_BOUND_MS = 7 * 24 * HOUR_MS;

/** Some providers list groups only at a sign-in, so one is asked for well before the mapped teams end. */
const UNLISTED_SESSION_BOUND_MS = 3 * 24 * HOUR_MS;

/** A refresh that is this late was missed. */
const LATE_MS = HOUR_MS / 4;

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

type Readings = { confirmedAt: Date; groupsAt: Date | null; suspendedAt: Date | null };

/** What has outlived the provider's last word. */
export function lapsed(
  { confirmedAt, groupsAt, suspendedAt }: Readings,
  hasMappedTeams: boolean,
  now: Date,
): { sessionsBefore: Date | null; access: boolean; memberships: boolean } {
  const isOver = (since: Date | null) => !since || since.getTime() + ACCESS_BOUND_MS <= now.getTime();
  const sessionEnds = [
    confirmedAt.getTime() + SESSION_BOUND_MS,
    ...(hasMappedTeams && groupsAt ? [groupsAt.getTime() + UNLISTED_SESSION_BOUND_MS] : []),
  ].filter((end) => end <= now.getTime());
  return {
    sessionsBefore: sessionEnds.length ? new Date(Math.max(...sessionEnds)) : null,
    access: !suspendedAt && isOver(confirmedAt),
    memberships: hasMappedTeams && isOver(suspendedAt ?? groupsAt),
  };
}

/**
 * Whether a refresh token may be refused through nobody's decision: its time was up, or a refresh was missed,
 * so that it may have idled out, or been spent on an answer that was lost or came after a backup.
 */
export function mayHaveRunOut(
  { confirmedAt, refreshExpiresAt }: { confirmedAt: Date; refreshExpiresAt: Date | null },
  recheckMs: number,
  now: Date,
): boolean {
  if (refreshExpiresAt && refreshExpiresAt <= now) return true;
  return now.getTime() - confirmedAt.getTime() >= recheckMs + LATE_MS;
}

/** From a token answer. Keycloak has the first name, with 0 for no end, and Entra ID and Google the second. */
export function refreshExpiryOf(answer: Record<string, unknown>, now: Date): Date | null {
  const seconds = Number(answer.refresh_expires_in ?? answer.refresh_token_expires_in);
  return seconds > 0 && seconds < 2 ** 31 ? new Date(now.getTime() + seconds * 1000) : null;
}
