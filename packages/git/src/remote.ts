import { randomUUID } from "node:crypto";
import { CHANGE_ORIGIN } from "@lazy/core/access/origin-credential";
import { hooksForCheckout } from "./checkout-origin";
import { branchRef, deleteRefs, resolveCommit } from "./refs";
import { isDenied, originMessage, tokenFault, unreachableError } from "./remote-failure";
import { shellQuote } from "./shell-pool";
import { gitWithRemote, inScratchFolder, type Remote } from "./transport";

export type { Remote };

/** A transfer's time limit. A stalled network transfer ends sooner; a local one has no stall check. */
const transferMs = ({ origin }: Remote): number => (origin.kind === "path" ? 30 : 120) * 60_000;

export type RemoteBranches = {
  tips: Map<string, string>;
  tags: Map<string, string>;
  /** The branch that its HEAD names. */
  head: string | null;
  /** If it is a clone itself: the default branch of what it was cloned from. */
  upstreamHead: string | null;
};

export async function listRemote(repo: string, remote: Remote, timeoutMs: number): Promise<RemoteBranches> {
  const args = ["ls-remote", "--symref", "--", remote.origin.address, "HEAD", "refs/heads/*", "refs/tags/*"];
  const result = await gitWithRemote(repo, remote, args, timeoutMs);
  if (result.code !== 0) throw unreachableError(remote, result);
  const listing = result.stdout.toString();
  const named = (lines: RegExp) =>
    new Map([...listing.matchAll(lines)].map(([, id = "", name = ""]) => [name, id]));
  return {
    tips: named(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm),
    tags: named(/^([0-9a-f]+)\trefs\/tags\/([^^\n]+)$/gm),
    head: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? null,
    upstreamHead:
      /^ref: refs\/remotes\/origin\/(.+)\trefs\/remotes\/origin\/HEAD$/m.exec(listing)?.[1] ?? null,
  };
}

const FETCH = ["fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];

/** As `git fetch --prune` with these refspecs. */
export async function fetchRefs(repo: string, remote: Remote, refspecs: string[]): Promise<void> {
  const result = await gitWithRemote(
    repo,
    remote,
    [...FETCH, "--prune", "--", remote.origin.address, ...refspecs],
    transferMs(remote),
  );
  if (result.code !== 0) throw unreachableError(remote, result);
}

/** Gives the branch's tip. Each fetch has a ref of its own, so that any number can run at once. */
export async function fetchBranch(repo: string, remote: Remote, branch: string): Promise<string> {
  const tempRef = `refs/lazy/fetching/${randomUUID()}`;
  const args = [...FETCH, "--", remote.origin.address, `${branchRef(branch)}:${tempRef}`];
  const result = await gitWithRemote(repo, remote, args, transferMs(remote));
  const tip = await resolveCommit(repo, tempRef);
  if (!tip) throw unreachableError(remote, result);
  await deleteRefs(repo, [tempRef]);
  return tip;
}

/**
 * `refused` is the origin's own answer, and `isDenied` says that it is to the credential, whatever the branch.
 * After `failed` the push may still have arrived.
 */
export type Push = { kind: "pushed" } | { kind: "refused" | "failed"; words: string; isDenied?: boolean };

/** Moves the origin's branch from `onto`, or with null makes it. A branch that is not at `onto` is left alone. */
export async function pushCommit(
  repo: string,
  remote: Remote,
  move: { branch: string; onto: string | null; commit: string },
): Promise<Push> {
  const ref = branchRef(move.branch);
  const push = (...flags: string[]) => {
    const lease = `--force-with-lease=${ref}:${move.onto ?? ""}`;
    const args = [
      "push",
      "--porcelain",
      "--progress",
      lease,
      ...flags,
      "--",
      remote.origin.address,
      `${move.commit}:${ref}`,
    ];
    return gitWithRemote(repo, remote, args, transferMs(remote));
  };
  const pushToPath = async (folder: string) => {
    await hooksForCheckout(remote.origin.address, folder);
    const config = `-c receive.denyCurrentBranch=updateInstead -c core.hooksPath=${shellQuote(folder)}`;
    return push(`--receive-pack=git ${config} receive-pack`);
  };
  const result = remote.origin.kind === "path" ? await inScratchFolder(pushToPath) : await push();
  if (result.code === 0) return { kind: "pushed" };
  const refusal = /^!\t.*\t\[(?:remote )?rejected\] (.*)$/m.exec(result.stdout.toString())?.[1];
  const output = result.timedOut ? "It did not answer in time" : `${result.stderr}\n${refusal ?? ""}`;
  const words = originMessage(remote, output);
  if (refusal || !isDenied(result.stderr)) return { kind: refusal ? "refused" : "failed", words };
  return {
    kind: "refused",
    words: `${tokenFault(remote, result.stderr) ?? words} ${CHANGE_ORIGIN}`,
    isDenied: true,
  };
}
