import { isCheckout } from "@lazy/git/checkout-origin";
import { branchRef, resolveCommit, setRef, swapRef } from "@lazy/git/refs";
import { fetchBranch, listRemote, type Push } from "@lazy/git/remote";
import type { Engine } from "../engine";
import { type OriginFacts, remoteOf } from "./origin-remote";
import { repoOf } from "./places";
import { pushToOrigin } from "./push-to-origin";

/** A project's origin as it was a moment ago. For a hosted project, that is Lazy's own repository. */
export type OpenOrigin = {
  branches: string[];
  /** Null while it has no commit. */
  defaultBranch: string | null;
  /** Brings a branch's commits into Lazy's repository, and gives its tip; null if there is no such branch. */
  fetch(branch: string): Promise<string | null>;
  /** The same for the origin's copy of a task's branch, which moves no branch of Lazy's. */
  fetchCopy(branch: string): Promise<string | null>;
  push(move: { branch: string; onto: string; commit: string }): Promise<Push>;
  /** Moves the origin's copy of a task's branch, if it is still at `onto`. */
  pushCopy(move: { branch: string; onto: string | null; commit: string }): Promise<Push>;
};

export async function openOrigin(
  engine: Engine,
  project: OriginFacts,
  timeoutMs = 20_000,
): Promise<OpenOrigin> {
  const repo = repoOf(engine, project.id);
  const hosted = project.origin === null;
  const remote = await remoteOf(engine, project);
  const { tips, head, upstreamHead } = await listRemote(repo, remote, timeoutMs);
  const branches = [...tips.keys()];

  // In a checkout, HEAD is only what its owner is working on today.
  const checkout = !hosted && remote.origin.kind === "path" && (await isCheckout(remote.origin.address));
  const likely = [
    ...(checkout ? [upstreamHead, project.defaultBranch] : []),
    head,
    "main",
    "master",
    branches[0],
  ];

  return {
    branches,
    defaultBranch: likely.find((branch) => branch && tips.has(branch)) ?? null,

    async fetch(branch) {
      const listed = tips.get(branch) ?? null;
      if (!listed || hosted || (await resolveCommit(repo, branchRef(branch))) === listed) return listed;
      const tip = await fetchBranch(repo, remote, branch);
      await setRef(repo, branchRef(branch), tip);
      return tip;
    },

    async fetchCopy(branch) {
      const listed = tips.get(branch);
      if (!listed || hosted) return null;
      return (await resolveCommit(repo, listed)) ?? fetchBranch(repo, remote, branch);
    },

    pushCopy: (move) => pushToOrigin(engine, project, remote, move),

    async push(move) {
      const push = hosted ? null : await pushToOrigin(engine, project, remote, move);
      if (push && push.kind !== "pushed") return push;
      const moved = await swapRef(repo, branchRef(move.branch), move.onto, move.commit);
      return push ?? (moved ? { kind: "pushed" } : { kind: "refused", words: "The branch moved." });
    },
  };
}
