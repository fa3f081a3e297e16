import { isFileOutdated, type Uncommitted } from "@lazy/core/evidence/file-outdated";
import { LIMITS } from "@lazy/core/limits";
import { fileName } from "@lazy/core/text/file-name";
import type { Branch } from "@lazy/db/client";
import { contains } from "@lazy/git/commits";
import { mergeCommits } from "@lazy/git/merge";
import { type Entry, entriesChanged } from "@lazy/git/versions";
import { LRUCache } from "lru-cache";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { sha256 } from "../kernel/secrets";

type Position = Pick<Branch, "projectId" | "base" | "head" | "looseCommit">;

/** A live page asks again at every change to its task. */
const verdicts = new LRUCache<string, boolean>({ max: 50_000 });

const digestOf = (entry: Entry): string => sha256(`${entry.mode} ${entry.id} ${entry.path}`).slice(0, 16);

/**
 * The branch's saved, uncommitted changes. They are recorded as digests, because the next save replaces their
 * commit. `any` ignores a new file called `name`, which is the attached file itself.
 */
export async function readUncommitted(
  engine: Engine,
  { projectId, head, looseCommit }: Position,
  name: string,
): Promise<Uncommitted & { any: boolean }> {
  const all = looseCommit ? await entriesChanged(repoOf(engine, projectId), head, looseCommit) : [];
  const digests = (isNew: boolean) =>
    all
      .filter((entry) => entry.isNew === isNew)
      .slice(0, LIMITS.changesPerAttachedFile)
      .map(digestOf);
  const any = all.some(({ isNew, path }) => !isNew || fileName(path) !== name);
  return { edits: digests(false), additions: digests(true), any };
}

/** What a sync brought in is not the task's own change, so it outdates nothing. */
async function changesSince(repo: string, then: string, { base, head }: Position): Promise<Entry[]> {
  if (then === head) return [];
  const synced = (await contains(repo, then, base)) ? then : (await mergeCommits(repo, then, base)).tree;
  return entriesChanged(repo, synced, head);
}

export async function isOutdated(
  engine: Engine,
  file: { id: string; head: string; uncommitted: boolean },
  branch: Position,
): Promise<boolean> {
  const isClean = branch.looseCommit === null;
  if (file.head === branch.head && !(file.uncommitted && isClean)) return false;
  const key = [file.id, branch.head, branch.base, isClean].join();
  const known = verdicts.get(key);
  if (known !== undefined) return known;
  const [then, since] = await Promise.all([
    engine.db.attachedFile.findUnique({ where: { id: file.id }, select: { edits: true, additions: true } }),
    // A commit that git no longer has is not the task's work either.
    changesSince(repoOf(engine, branch.projectId), file.head, branch).catch(() => null),
  ]);
  if (!then || !since) return true;
  const verdict = isFileOutdated(then, { committedSince: since.map(digestOf), isClean });
  verdicts.set(key, verdict);
  return verdict;
}
