import { parseOrigin } from "@lazy/core/access/origin";
import type { Project } from "@lazy/db/client";
import { isCheckout } from "@lazy/git/checkout-origin";
import { branchRef, resolveCommit, setRef, swapRef } from "@lazy/git/refs";
import { fetchBranch, listRemote, type Push, pushCommit, type Remote } from "@lazy/git/remote";
import { checkHost, checkPath } from "../access/address-rule";
import type { Engine } from "../engine";
import { type ForgeAccess, openForge } from "../forge/open-forge";
import { repoOf } from "./places";

export type OriginFacts = Pick<
  Project,
  "id" | "teamId" | "origin" | "originSetByOperator" | "sealedOriginToken" | "deployKeyId" | "defaultBranch"
> & {
  /** Of a project that is not stored yet. */
  newLink?: ForgeAccess | undefined;
};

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

    pushCopy: (move) => pushCommit(repo, remote, move),

    async push(move) {
      const push = hosted ? null : await pushCommit(repo, remote, move);
      if (push && push.kind !== "pushed") return push;
      const moved = await swapRef(repo, branchRef(move.branch), move.onto, move.commit);
      return push ?? (moved ? { kind: "pushed" } : { kind: "refused", words: "The branch moved." });
    },
  };
}

/** The forge's, where there is one: a link is made only to the origin's own repository. */
async function tokenFor(
  engine: Engine,
  { id, teamId, sealedOriginToken, newLink }: OriginFacts,
): Promise<string | null> {
  const link = newLink ?? (await engine.db.forgeLink.findUnique({ where: { projectId: id } }));
  if (link) return (await openForge(engine, link)).gitToken();
  return sealedOriginToken && engine.secrets.open(sealedOriginToken, teamId);
}

async function remoteOf(engine: Engine, project: OriginFacts): Promise<Remote> {
  const { teamId, deployKeyId } = project;
  const setByOperator = project.originSetByOperator;
  const bare = { pinnedAddress: null, token: null, privateKey: null };
  if (project.origin === null)
    return { ...bare, origin: { kind: "path", address: repoOf(engine, project.id) } };

  const origin = parseOrigin(project.origin);
  if (origin.kind === "path") {
    return {
      ...bare,
      origin: { ...origin, address: await checkPath(engine, origin.address, { setByOperator }) },
    };
  }
  const key = deployKeyId
    ? await engine.db.deployKey.findUniqueOrThrow({ where: { id: deployKeyId } })
    : null;
  return {
    origin,
    pinnedAddress: await checkHost(engine, origin.host, { setByOperator, ifUnknown: "origin_unreachable" }),
    token: origin.kind === "http" ? await tokenFor(engine, project) : null,
    privateKey: key && engine.secrets.open(key.sealedPrivateKey, teamId),
  };
}
