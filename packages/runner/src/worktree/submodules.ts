import { LIMITS } from "@lazy/core/limits";
import { oneLine } from "@lazy/core/text/harmless";
import { leftoversOf } from "./leftovers";
import { headOf, type SavedSubmodule } from "./nested-work";
import {
  type Fetching,
  mirrorSubmodule,
  openSubmodule,
  type Submodule,
  type SubmoduleMirror,
} from "./open-submodule";
import { putFiles } from "./put-files";
import { agentIndex, listGitlinks, type Repository, repositoryAt, topRepository } from "./repository";
import { classifyFolders, declaredIn, takeSnapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/**
 * The submodules are to be as in the tree or commit `to`. With `saved`, they take exactly that state, whatever
 * they hold. With `from`, they follow a merge, as far as they were at its commits and no edit is in the way.
 */
export type Update = { to: string } & ({ saved: SavedSubmodule[] } | { from: string });

type Walk = Fetching & { worktree: Worktree; missing: string[]; count: number };

const FETCHES_AT_ONCE = 8;
const MOST_NAMED = 20;
const TOO_MANY = `Lazy checks out ${LIMITS.submodules} submodules, ${LIMITS.submoduleDepth} levels deep.`;

/** Each one's mirror, or why it is left out. */
async function mirrorAll(walk: Walk, subs: Submodule[]): Promise<(SubmoduleMirror | string)[]> {
  const mirrorOne = async (sub: Submodule) => {
    if (++walk.count > LIMITS.submodules || sub.names.length > LIMITS.submoduleDepth) return TOO_MANY;
    if (sub.kind === "f") return "Its folder holds other files. Move them out of it.";
    return mirrorSubmodule(walk.worktree, sub, walk);
  };
  const mirrors: (SubmoduleMirror | string)[] = [];
  for (let at = 0; at < subs.length; at += FETCHES_AT_ONCE)
    mirrors.push(...(await Promise.all(subs.slice(at, at + FETCHES_AT_ONCE).map(mirrorOne))));
  return mirrors;
}

async function setHead(repo: Repository, commit: string): Promise<void> {
  await repo.refs(["update-ref", "--no-deref", "HEAD", commit]);
}

/** Gives what its own submodules are to follow. */
async function putExactly(
  worktree: Worktree,
  repo: Repository,
  sub: Submodule,
  saved?: SavedSubmodule,
): Promise<string> {
  const isNew = sub.kind !== "r";
  const now = isNew ? null : await takeSnapshot(worktree, repo, await headOf(repo));
  const at = saved ? await headOf(repo) : sub.commit;
  const isThere = now && !saved && (await headOf(repo)) === at;
  if (
    isThere &&
    (now.changes.length === 0 || new Map(leftoversOf(worktree).submodules).get(sub.path) === now.tree)
  )
    return at;
  if (isNew) await repo.own(["read-tree", "--empty"]);
  await putFiles(worktree, repo, { files: saved?.files ?? at, at, now });
  // With saved work, the two differ only if the branch has moved the submodule since.
  await (saved ? moveAlong(repo, at, sub.commit) : setHead(repo, at));
  return saved && (await headOf(repo)) === at ? saved.files : sub.commit;
}

/** Git refuses if an edit is in the way, and then the submodule shows as loose. */
async function moveAlong(repo: Repository, from: string, to: string): Promise<void> {
  if (from === to || (await headOf(repo)) !== from) return;
  await repo.own(["update-index", "-q", "--refresh"], { ...agentIndex(repo), mayDecline: true });
  const moved = await repo.own(["read-tree", "-m", "-u", from, to], agentIndex(repo)).catch(() => null);
  if (moved !== null) await setHead(repo, to);
}

/** A submodule that a merge has removed stays only if it has edits. Its commits remain in the git folder. */
async function removeIfClean(
  worktree: Worktree,
  parent: Repository,
  folder: string,
  to: string,
): Promise<void> {
  if ((await classifyFolders(worktree, parent, [folder])) !== "r") return;
  const now = await parent.own(["ls-tree", to, "--", folder], { env: { GIT_LITERAL_PATHSPECS: "1" } });
  // It has become a plain folder, whose files the merge has just written.
  if (now.startsWith("040000")) {
    const find = ["find", `./${parent.prefix}${folder}`, "-name", ".git", "-type", "f", "-delete"];
    await worktree.box.exec(find);
  }
  if (now) return;
  const repo = await repositoryAt(worktree, parent.prefix + folder);
  const { changes, oversized } = await takeSnapshot(worktree, repo, await headOf(repo));
  if (changes.length + oversized.length === 0)
    await worktree.box.exec(["rm", "-rf", `./${parent.prefix}${folder}`]);
}

async function visit(walk: Walk, parent: Repository, outer: string[], update: Update): Promise<void> {
  const { worktree } = walk;
  const declared = await declaredIn(parent, update.to);
  const pinsOf = async (tree: string, known: Map<string, string>) =>
    new Map(known.size ? [...(await listGitlinks(parent, tree))].filter(([path]) => known.has(path)) : []);
  const pins = await pinsOf(update.to, declared);
  const hasMoved = "from" in update && update.from !== update.to;
  const before = hasMoved ? await pinsOf(update.from, await declaredIn(parent, update.from)) : pins;
  for (const folder of before.keys())
    if (!pins.has(folder)) await removeIfClean(worktree, parent, folder, update.to);

  const kinds = await classifyFolders(worktree, parent, [...pins.keys()]);
  const subs = [...pins].map(([folder, commit], at) => ({
    names: [...outer, declared.get(folder) ?? ""],
    path: parent.prefix + folder,
    kind: kinds.charAt(at),
    commit,
    folder,
  }));
  const mirrors = await mirrorAll(walk, subs);
  for (const [at, sub] of subs.entries()) {
    const { path, folder, commit } = sub;
    const saved = "saved" in update ? update.saved.find((work) => work.path === path) : undefined;
    const mirror = mirrors[at] ?? TOO_MANY;
    const repo = typeof mirror === "string" ? mirror : await openSubmodule(worktree, sub, mirror, saved);
    if (typeof repo === "string") {
      if (walk.missing.length < MOST_NAMED)
        walk.missing.push(oneLine(`The submodule ${path} is not checked out. ${repo}`));
    } else if ("saved" in update || sub.kind !== "r") {
      const to = await putExactly(worktree, repo, sub, saved);
      await visit(walk, repo, sub.names, { to, saved: "saved" in update ? update.saved : [] });
    } else {
      const from = await headOf(repo);
      await moveAlong(repo, before.get(folder) ?? commit, commit);
      await visit(walk, repo, sub.names, { from, to: await headOf(repo) });
    }
  }
}

/** Checks out the worktree's submodules, nested ones too. Gives each that cannot be had, with the cause and the next step. */
export async function updateSubmodules(
  worktree: Worktree,
  update: Update,
  fetching: Fetching,
): Promise<string[]> {
  const walk: Walk = { worktree, missing: [], count: 0, ...fetching };
  await visit(walk, topRepository(worktree), [], update);
  return walk.missing;
}
