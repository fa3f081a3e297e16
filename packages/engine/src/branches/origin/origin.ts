import { ORIGIN_BRANCHES } from "@lazy/core/runner/checkout";
import { isCheckout } from "@lazy/git/checkout-origin";
import { branchRef, resolveCommit, setRef, swapRef } from "@lazy/git/refs";
import { fetchBranch, listRemote, type Push } from "@lazy/git/remote";
import { withWayOut } from "@lazy/git/remote-failure";
import { type OriginFacts, remoteOf } from "../../connections/origin-remote";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { dropCollidingBranches, followOrigin } from "./follow-origin";
import { findHostedBranches, listHosted } from "./hosted-branches";
import { pushToOrigin } from "./push-to-origin";

/** A project's origin as it was a moment ago. For a hosted project, that is Lazy's own repository. */
export type OpenOrigin = {
  branches: string[];
  /** Null while the origin has no commit. */
  defaultBranch: string | null;
  /** Fetches all the origin's branches and tags, and drops those that it no longer has. */
  follow(): Promise<void>;
  /** Fetches a branch, and returns its tip. Null if there is no such branch. */
  fetch(branch: string): Promise<string | null>;
  /** Like `fetch`, for the origin's copy of a task's branch. It moves no branch of Lazy's. */
  fetchCopy(branch: string): Promise<string | null>;
  push(move: { branch: string; onto: string; commit: string }): Promise<Push>;
  /** Moves the origin's copy of a task's branch, if it is still at `onto`. */
  pushCopy(move: { branch: string; onto: string | null; commit: string }): Promise<Push>;
};

async function moveHosted(repo: string, move: Parameters<OpenOrigin["pushCopy"]>[0]): Promise<Push> {
  const moved = await swapRef(repo, branchRef(move.branch), move.onto, move.commit);
  return moved ? { kind: "pushed" } : { kind: "refused", words: "The branch moved." };
}

export const ANSWER_MS = 20_000;

/** `isNew`: the project is not stored yet, so it has no origin that an admin could change. */
export async function openOrigin(
  engine: Engine,
  project: OriginFacts & { isNew?: boolean },
  timeoutMs = ANSWER_MS,
): Promise<OpenOrigin> {
  const repo = repoOf(engine, project.id);
  const hosted = project.origin === null;
  const explain = project.isNew || project.newLink ? undefined : withWayOut;
  const remote = await remoteOf(engine, project).catch(explain);
  const listed = await (hosted
    ? listHosted(engine, project.id, "known")
    : listRemote(repo, remote, timeoutMs).catch(explain));
  const { tips, head, upstreamHead } = listed;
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

    follow: () => followOrigin(engine, project.id, hosted ? null : remote, listed),

    async fetch(branch) {
      const named = tips.get(branch) ?? null;
      // The server may have died after a push, before it recorded the new branch.
      if (!named && hosted) return (await findHostedBranches(engine, project.id)).get(branch) ?? null;
      if (!named || hosted || (await resolveCommit(repo, branchRef(branch))) === named) return named;
      const isFollowed = (await resolveCommit(repo, ORIGIN_BRANCHES + branch)) === named;
      const tip = isFollowed ? named : await fetchBranch(repo, remote, branch);
      await setRef(repo, branchRef(branch), tip).catch(async () => {
        await dropCollidingBranches(engine, project.id, branch);
        await setRef(repo, branchRef(branch), tip);
      });
      return tip;
    },

    async fetchCopy(branch) {
      const named = tips.get(branch);
      if (!named || hosted) return named ?? null;
      return (await resolveCommit(repo, named)) ?? fetchBranch(repo, remote, branch);
    },

    pushCopy: (move) => (hosted ? moveHosted(repo, move) : pushToOrigin(engine, project, remote, move)),

    async push(move) {
      const push = hosted ? null : await pushToOrigin(engine, project, remote, move);
      if (push && push.kind !== "pushed") return push;
      const here = await moveHosted(repo, move);
      return push ?? here;
    },
  };
}
