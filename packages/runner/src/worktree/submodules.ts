import { join, relative } from "node:path/posix";
import { noSuchCommit } from "@lazy/core/access/submodules";
import { isLazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { submodulePath } from "@lazy/core/runner/checkout";
import { oneLine } from "@lazy/core/text/harmless";
import { createMirror, fetchIntoMirror, hasCommit, mirrorPath, placeForSubmodule } from "../git/mirror";
import { connectRemote } from "../git/remote";
import { MIRROR } from "./git";
import { restoreGitFiles } from "./git-files";
import { LINK_MIRROR } from "./init-repository";
import { leftoversOf } from "./leftovers";
import { headOf, type SavedSubmodule } from "./nested-work";
import { fetchRefs, refsOfClone } from "./origin-refs";
import { putFiles } from "./put-files";
import { agentIndex, listGitlinks, type Repository, repositoryAt, topRepository } from "./repository";
import { classifyFolders, declaredIn, takeSnapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/** Where the submodules of the tree or commit `to` are to be brought. */
export type Update = { to: string } & (
  | /** To exactly this state, whatever they hold. */ { saved: SavedSubmodule[] }
  | /** Along with a merge, as far as they were at the commits of `from` and no edit is in the way. */ {
      from: string;
    }
);

type Submodule = { names: string[]; path: string; commit: string; kind: string };
type Walk = { worktree: Worktree; missing: string[]; count: number; signal: AbortSignal };

/** As `git submodule update --init` sets it up. `$3` is its folder, `$4` its parent's git folder, `$5` its name. */
const INIT = `set -e
[ -e "$1/HEAD" ] || GIT_CONFIG_GLOBAL=/dev/null git init -q --bare --template= --initial-branch=none "$1"
${LINK_MIRROR}
git config -f "$4/config" --replace-all "submodule.$5.url" "$mirror"
git config -f "$4/config" --replace-all "submodule.$5.active" true
git config -f "$1/config" core.bare false
git config -f "$1/config" core.worktree "$6"
mkdir -p "$3"; rm -rf "$3/.git"; printf 'gitdir: %s\\n' "$7" > "$3/.git"`;

const gitDirOf = (names: string[]): string => join(".git", ...names.flatMap((name) => ["modules", name]));

/** Brings the submodule's mirror up to date. Gives the server's words if it refuses. */
async function fetchMirror(
  { worktree, signal }: Walk,
  mirror: string,
  sub: Submodule,
): Promise<string | null> {
  const { context, job } = worktree;
  const git_path = `${job.project.git_path}/${submodulePath(sub.names, sub.commit)}`;
  const remote = connectRemote(context, { lease: job.lease, project: { ...job.project, git_path } }, signal);
  try {
    await context.lanes(mirror, async () => {
      await createMirror(mirror);
      const refspecs = ["heads", "tags"].map((kind) => `+refs/${kind}/*:refs/${kind}/*`);
      await fetchIntoMirror(mirror, remote, [...refspecs, "+refs/pinned/*:refs/lazy/pinned/*"]);
    });
    return null;
  } catch (error) {
    if (!isLazyError(error, "forbidden")) throw error;
    return [...error.message.matchAll(/remote: (.*)/g)].map(([, line]) => line).join(" ") || error.message;
  }
}

async function link({ box }: Worktree, { names, path }: Submodule, place: string): Promise<void> {
  const gitDir = gitDirOf(names);
  const between = [relative(`/${gitDir}`, `/${path}`), relative(`/${path}`, `/${gitDir}`)];
  const args = [gitDir, `${MIRROR}/${place}`, `./${path}`, gitDirOf(names.slice(0, -1)), ...names.slice(-1)];
  await box.exec(["sh", "-c", INIT, "sh", ...args, ...between]);
}

/** The submodule's repository with the commit in it, or why that cannot be. One that the agent cloned is left as it is. */
async function open(walk: Walk, sub: Submodule, saved?: SavedSubmodule): Promise<Repository | string> {
  const { worktree } = walk;
  const { context, job } = worktree;
  const project = mirrorPath(context.dir, job.project.id);
  const place = await placeForSubmodule(project, sub.names);
  const mirror = join(project, place);
  const existing = sub.kind === "r" ? await repositoryAt(worktree, sub.path) : null;
  const isManaged = !existing || existing.gitDir.endsWith(`/${gitDirOf(sub.names)}`);
  const isMirrored = await hasCommit(mirror, sub.commit);
  if (existing && isManaged && isMirrored) await link(worktree, sub, place);
  const verify = ["rev-parse", "-q", "--verify", `${sub.commit}^{commit}`];
  if (existing && !saved && (await existing.refs(verify, { mayDecline: true }))) return existing;

  const refusal = await fetchMirror(walk, mirror, sub);
  if (!saved && !(await hasCommit(mirror, sub.commit))) return refusal ?? noSuchCommit(sub.commit);
  if (isManaged) await link(worktree, sub, place);
  const repo = existing ?? (await repositoryAt(worktree, sub.path));
  if (saved) await restoreGitFiles(worktree, repo.gitDir, saved.gitFiles);
  if (isManaged) await fetchRefs(worktree, repo, await refsOfClone(mirror));
  return repo;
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
  if (!saved) await setHead(repo, at);
  return saved?.files ?? at;
}

/** Git refuses if an edit is in the way, and then the submodule shows as loose. */
async function moveAlong(repo: Repository, from: string, to: string): Promise<void> {
  if (from === to || (await headOf(repo)) !== from) return;
  await repo.own(["update-index", "-q", "--refresh"], { ...agentIndex(repo), mayDecline: true });
  const moved = await repo.own(["read-tree", "-m", "-u", from, to], agentIndex(repo)).catch(() => null);
  if (moved !== null) await setHead(repo, to);
}

/** A submodule that a merge has removed stays only if it has edits. Its commits remain in the git folder. */
async function removeIfClean(worktree: Worktree, parent: Repository, folder: string): Promise<void> {
  if ((await classifyFolders(worktree, parent, [folder])) !== "r") return;
  const repo = await repositoryAt(worktree, parent.prefix + folder);
  const { changes } = await takeSnapshot(worktree, repo, await headOf(repo));
  if (changes.length === 0) await worktree.box.exec(["rm", "-rf", `./${parent.prefix}${folder}`]);
}

async function visit(walk: Walk, parent: Repository, outer: string[], update: Update): Promise<void> {
  const { worktree } = walk;
  const declared = await declaredIn(parent, update.to);
  const pinsOf = async (tree: string, known: Map<string, string>) =>
    new Map(known.size ? [...(await listGitlinks(parent, tree))].filter(([path]) => known.has(path)) : []);
  const pins = await pinsOf(update.to, declared);
  const hasMoved = "from" in update && update.from !== update.to;
  const before = hasMoved ? await pinsOf(update.from, await declaredIn(parent, update.from)) : pins;
  for (const folder of before.keys()) if (!pins.has(folder)) await removeIfClean(worktree, parent, folder);

  const kinds = await classifyFolders(worktree, parent, [...pins.keys()]);
  for (const [at, [folder, commit]] of [...pins].entries()) {
    const path = parent.prefix + folder;
    const sub = { names: [...outer, declared.get(folder) ?? ""], path, commit, kind: kinds.charAt(at) };
    const saved = "saved" in update ? update.saved.find((work) => work.path === path) : undefined;
    const repo =
      ++walk.count > LIMITS.submodules || sub.names.length > LIMITS.submoduleDepth
        ? `Lazy checks out ${LIMITS.submodules} submodules, ${LIMITS.submoduleDepth} levels deep.`
        : sub.kind === "f"
          ? "Its folder holds other files. Move them out of it."
          : await open(walk, sub, saved);
    if (typeof repo === "string") {
      if (walk.missing.length < 20)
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
  signal: AbortSignal,
): Promise<string[]> {
  const walk: Walk = { worktree, missing: [], count: 0, signal };
  await visit(walk, topRepository(worktree), [], update);
  return walk.missing;
}
