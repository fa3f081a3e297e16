import type { Settings } from "../settings/schema";
import type { Account, ForgeComment } from "./facts";
import { addressesLazy, visibleText } from "./outside-text";

const botName = (login: string): string => login.toLowerCase().replace(/\[bot\]$/, "");

/**
 * Why a comment does not reach the agent, or null if it does.
 * `mayWrite` costs a request, so it is not asked for bots.
 */
export async function whyIgnored(
  { author, body }: Pick<ForgeComment, "author" | "body">,
  { forge }: Settings,
  mayWrite: (author: Account) => Promise<boolean>,
): Promise<string | null> {
  if (!visibleText(body)) return "It has no text.";
  if (!author.isBot)
    return (await mayWrite(author)) ? null : `${author.login} has no write permission on the repository.`;
  return forge.allow_bots.map(botName).includes(botName(author.login))
    ? null
    : `${author.login} is a bot that forge.allow_bots does not list.`;
}

const WITHDRAWN = "Its review was dismissed, or its author has approved, before the agent read it.";
const RESOLVED = "Its thread was resolved before the agent read it.";

/**
 * Why a comment that no agent has been shown no longer needs one, or null.
 * `isThreadShown`: a reply there may be newer than the mark, since a forge does not say when it was resolved.
 */
export function whyOutdated({ standing, body }: ForgeComment, isThreadShown: boolean): string | null {
  if (!standing || addressesLazy(body)) return null;
  if (standing === "withdrawn") return WITHDRAWN;
  return standing === "resolved" && !isThreadShown ? RESOLVED : null;
}

export const isOutdatedReason = (ignored: string | null): boolean =>
  ignored === WITHDRAWN || ignored === RESOLVED;
