import { CHANGE_ORIGIN } from "@lazy/core/access/origin-credential";
import { FULL_DISK, isLazyError, LazyError, tellsOfFullDisk } from "@lazy/core/errors";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { tellsOfNetworkProblem } from "@lazy/network/problems";
import { mayUseProxy } from "@lazy/network/proxies";
import type { GitResult } from "./git-result";
import type { Remote } from "./transport";

const TIMED_OUT = "it did not answer in time.";

export function isOriginTimeout(error: unknown): boolean {
  return isLazyError(error, "origin_unreachable") && error.message.includes(TIMED_OUT);
}

const UNAUTHENTICATED = /could not read Username|Authentication failed|error: 401/;

/** Whether git's error output says that the credential may not push. */
export function isDenied(stderr: string): boolean {
  return (
    UNAUTHENTICATED.test(stderr) || /error: 403|denied|read.only|not authorized|no permission/i.test(stderr)
  );
}

/** Git tells of a refused token only that it could not ask for a password. */
export function tokenFault({ token }: Remote, stderr: string): string | null {
  if (!UNAUTHENTICATED.test(stderr)) return null;
  return token
    ? "it refused the access token, which may be mistyped, expired or revoked."
    : "it asks for an access token, and none was given.";
}

/** Adds the way out to a failure to read the origin that a project already has. */
export function withWayOut(error: unknown): never {
  if (!isLazyError(error, "origin_unreachable") || error.message === FULL_DISK) throw error;
  if (tellsOfNetworkProblem(error.message)) throw error;
  throw new LazyError(error.code, `${error.message} ${CHANGE_ORIGIN}`);
}

const NEXT_STEPS: [RegExp, string][] = [
  [new RegExp(`${UNAUTHENTICATED.source}|error: 403`), "Give an access token that may read and write it."],
  [/Permission denied \(|access denied/i, "Add a deploy key from Lazy to the repository, with write access."],
  [
    /Host key verification|IDENTIFICATION HAS CHANGED/,
    "Its host key has changed. Ask the operator to check why.",
  ],
  [
    /error: 30\d/,
    "It redirects, and Lazy does not follow. The repository may have been renamed or moved. Use its final address, which often ends in .git.",
  ],
  [
    /dubious ownership/,
    "It belongs to another user. Run Lazy as that user, or use a clone that Lazy's user owns.",
  ],
  [/shallow/, "It is a shallow clone. Run `git fetch --unshallow` in it."],
  [/ssh: (command )?not found/, "Ask the operator to install an SSH client."],
  [
    /not appear to be a git repo|not found|not valid/i,
    "Check the address, and that the credential may see it.",
  ],
];

/** Git's and the origin's error output as one line, without hints or the token. */
export function originMessage(remote: Remote, output: string): string {
  const lines = output
    .split("\n")
    .filter(
      (line) =>
        !/^(hint:|Please make sure|and the repository exists|error: failed to push|To |Done$)/.test(line),
    )
    .map((line) => line.replace(/^((fatal|remote|error): )+/, ""));
  const words = oneLine(lines.join(" "));
  return clip(remote.token ? words.replaceAll(remote.token, "[token]") : words, 1500).replace(/[.:]*$/, ".");
}

export function unreachableError(remote: Remote, result: GitResult): LazyError {
  // A fetch writes only locally, so the full disk is Lazy's own.
  if (tellsOfFullDisk(result.stderr)) return new LazyError("origin_unreachable", FULL_DISK);
  if (tellsOfNetworkProblem(result.stderr))
    return new LazyError(
      "origin_unreachable",
      `Lazy cannot read ${remote.origin.address}. ${originMessage(remote, result.stderr)}`,
    );
  const cause = result.timedOut
    ? TIMED_OUT
    : (tokenFault(remote, result.stderr) ?? originMessage(remote, result.stderr));
  const isProxied = remote.origin.kind !== "path" && mayUseProxy(remote.origin.host);
  const nextStep =
    NEXT_STEPS.find(([pattern]) => pattern.test(result.stderr))?.[1] ??
    `Check the address and that its server${isProxied ? " and the proxy are" : " is"} up, then try again.`;
  // Over plain HTTP, git cannot tell the proxy's 403 from the server's.
  const mayBeProxys =
    isProxied && remote.origin.address.startsWith("http:") && /error: 403/.test(result.stderr);
  const orElse = mayBeProxys ? " Or the proxy in HTTP_PROXY refuses this host: ask Lazy's operator." : "";
  return new LazyError(
    "origin_unreachable",
    `Lazy cannot read ${remote.origin.address}: ${cause} ${nextStep}${orElse}`,
  );
}
