import { LazyError } from "../errors";
import type { Origin } from "./origin";
import { isOnOriginsHost } from "./submodules";

/** Ends each message about an origin that turns a project away. */
export const CHANGE_ORIGIN =
  "A project admin can change the origin's address, token or deploy key with `lazy project origin`, or in Settings → General.";

export function assertCredentialFits(origin: Origin | null, has: { token: boolean; key: boolean }): void {
  if (has.token && origin?.kind !== "http")
    throw new LazyError(
      "invalid",
      "An access token needs an https origin. Change the origin, or leave the token out.",
    );
  if (has.key && origin?.kind !== "ssh")
    throw new LazyError(
      "invalid",
      "A deploy key needs an SSH origin, such as git@host:repo.git. Change the origin.",
    );
}

/**
 * Which stored credential goes on to a new address. A server reads the token that it is sent, so a token stays
 * with the scheme, host and port that it was given for. No server learns a key.
 */
export function credentialsKept(from: Origin | null, to: Origin): { token: boolean; key: boolean } {
  return { token: to.kind === "http" && isOnOriginsHost(to, from), key: to.kind === "ssh" };
}

/** What git signs in to an origin with. `forge` is the token of the project's connection to its forge. */
export type OriginCredential = "token" | "deploy_key" | "forge" | null;

export function describeCredential(credential: OriginCredential): string {
  const words = {
    token: "an access token",
    deploy_key: "a deploy key",
    forge: "the connection to its forge",
  };
  return credential ? words[credential] : "no credential";
}

export const READ_ONLY = "Lazy may read the origin but not push to it, so no task can land yet.";
