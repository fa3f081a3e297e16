import { isLazyError, LazyError } from "@lazy/core/errors";
import { ORIGIN_BRANCHES } from "@lazy/core/runner/checkout";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import { nameSome } from "@lazy/core/text/name-some";
import type { Project } from "@lazy/db/client";
import { contains, mergeBase } from "@lazy/git/commits";
import { isPushDenied, isReachable, withScratchRepository } from "@lazy/git/probe-remote";
import { branchRef, readRefs, resolveCommit } from "@lazy/git/refs";
import { fetchRefs, listRemote, type Remote, type RemoteBranches } from "@lazy/git/remote";
import { listHosted } from "../../branches/origin/hosted-branches";
import { ANSWER_MS } from "../../branches/origin/origin";
import { QUICK_REFRESH_MS } from "../../branches/origin/refresh-project";
import { remoteOf } from "../../connections/origin-remote";
import type { ProjectScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { gitPath, repoOf } from "../../kernel/places";

const TAGS = "refs/tags/";

/** A branch or tag that a move must not lose. `mustExist`: the new origin needs its name too, not only its commits. */
type Kept = { name: string; id: string; mustExist: boolean };

/**
 * Lazy's branches follow the origin's, so a new origin must have what tasks rest on: the default branch, which
 * may have another name there, and the branches that open tasks land on or have adopted.
 * A hosted repository is the only copy, so all of its branches and tags count.
 */
export async function refsToKeep(engine: Engine, project: Project): Promise<Kept[]> {
  const { id: projectId, origin, defaultBranch } = project;
  const repo = repoOf(engine, projectId);
  const open = await engine.db.task.findMany({
    where: { projectId, parentId: null, status: { notIn: FINISHED_STATUSES } },
    select: { target: true, branch: { select: { adoptedName: true } } },
  });
  const used = new Set(open.flatMap(({ target, branch }) => [target, branch?.adoptedName]));
  const under = async (prefix: string) =>
    [...(await readRefs(repo, [prefix]))].map(([ref, id]) => [ref.slice(prefix.length), id] as const);
  if (origin === null) {
    const { tips } = await listHosted(engine, projectId, "all");
    return [...tips, ...(await under(TAGS))].map(([name, id]) => ({
      name,
      id,
      mustExist: name !== defaultBranch,
    }));
  }
  const kept: Kept[] = [];
  for (const [name, seen] of await under(ORIGIN_BRANCHES)) {
    if (name !== defaultBranch && !used.has(name)) continue;
    // An accept moves Lazy's own branch at once, and its copy of the origin's only at the next fetch.
    const own = await resolveCommit(repo, branchRef(name));
    const id = own && (await contains(repo, own, seen)) ? own : seen;
    kept.push({ name, id, mustExist: name !== defaultBranch });
  }
  return kept;
}

/** Reads the origin as the project would, and stores nothing. Says whether its credential may also push. */
export function testOrigin(
  engine: Engine,
  scope: ProjectScope,
  remote: Remote,
  kept: Kept[],
): Promise<{ canPush: boolean }> {
  return withScratchRepository(repoOf(engine, scope.project.id), async (scratch) => {
    const listed = await listRemote(scratch, remote, ANSWER_MS);
    const fault = kept.length
      ? await historyFault(scratch, remote, listed, { ...scope.project, kept })
      : null;
    if (fault) {
      const clone = engine.env.publicUrl + gitPath(scope);
      const message = `${remote.origin.address} ${fault}, and try again. Lazy's copy can be cloned from ${clone}.`;
      throw new LazyError("invalid", message);
    }
    return { canPush: !(await isPushDenied(scratch, remote, ANSWER_MS)) };
  });
}

async function historyFault(
  scratch: string,
  remote: Remote,
  { tips, tags, head }: RemoteBranches,
  { defaultBranch, kept }: { defaultBranch: string | null; kept: Kept[] },
): Promise<string | null> {
  if (tips.size === 0) return "is empty. Push the repository there";
  await fetchRefs(scratch, remote, ["+refs/heads/*:refs/heads/*", `+${TAGS}*:${TAGS}*`]);
  const ours = kept.find(({ name }) => name === defaultBranch)?.id;
  const likely = [head, defaultBranch, "main", "master", ...tips.keys()];
  const theirs = likely.find((name) => name && tips.has(name));
  if (ours && theirs && !(await mergeBase(scratch, ours, branchRef(theirs))))
    return `is another repository: its ${theirs} shares no history with this project's ${defaultBranch}. Check the address, or push the repository there`;
  const lacking = new Set<string>();
  for (const { name, id, mustExist } of kept) {
    const there = tips.get(name) ?? tags.get(name);
    if ((mustExist && !there) || (there !== id && !(await isReachable(scratch, id)))) lacking.add(name);
  }
  return lacking.size
    ? `lacks work that this project has in ${nameSome([...lacking])}. Push that there`
    : null;
}

/** Whether the project can push to the origin that it has now. */
export async function canPushNow(engine: Engine, project: Project): Promise<boolean> {
  const repo = repoOf(engine, project.id);
  try {
    const remote = await remoteOf(engine, project);
    await listRemote(repo, remote, QUICK_REFRESH_MS);
    return !(await isPushDenied(repo, remote, QUICK_REFRESH_MS));
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return false;
  }
}
