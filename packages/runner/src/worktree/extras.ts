import { asSha } from "./git";
import type { SavedRepository, SavedSubmodule } from "./nested-work";
import type { SavedOperation } from "./operation";
import type { Worktree } from "./worktree";

// A snapshot of loose files is a commit on the one that was checked out. If the worktree holds more than
// files, its second parent has `extras.json`, and keeps every object that this names.

export type Extras = {
  /** `head` was saved with it, `tip` is where the task's branch was, and `ref` the branch that was checked out. */
  operation?: SavedOperation & { head: string; tip: string; ref: string | null };
  repositories: SavedRepository[];
  submodules: SavedSubmodule[];
};

const MANIFEST = "extras.json";

export const NO_EXTRAS: Extras = { repositories: [], submodules: [] };

/** Gives the second parent; null if there is nothing for it to hold. */
export async function writeExtras({ git }: Worktree, extras: Extras): Promise<string | null> {
  const { operation } = extras;
  const trees = [
    ...(operation ? [operation.files, operation.staged] : []),
    ...[...extras.repositories, ...extras.submodules].map(({ gitFiles }) => gitFiles),
  ];
  if (trees.length === 0) return null;
  const blobs = (operation?.unmerged ?? []).flatMap((line) => /^1[02]\d{4} (\w+)/.exec(line)?.[1] ?? []);
  const manifest = await git.own(["hash-object", "-w", "--stdin"], { stdin: JSON.stringify(extras) });
  const entries = new Set([
    `100644 blob ${manifest}\t${MANIFEST}\n`,
    ...blobs.map((id) => `100644 blob ${id}\t${id}\n`),
    ...trees.map((id) => `040000 tree ${id}\t${id}\n`),
  ]);
  const tree = asSha(await git.own(["mktree"], { stdin: [...entries].join("") }));
  const named = operation ? [operation.tip, ...operation.commits] : [];
  const parents = named.length ? (await git.own(["merge-base", "--independent", ...named])).split("\n") : [];
  return git.commit({ tree, parents, message: "What git had under way" });
}

/** The commit that a snapshot was made on, and what it holds beyond its files. */
export async function readExtras({ git }: Worktree, loose: string): Promise<{ at: string; extras: Extras }> {
  const [at = "", second] = (await git.own(["rev-parse", `${loose}^@`])).split("\n");
  const extras = second
    ? JSON.parse(await git.own(["cat-file", "blob", `${second}:${MANIFEST}`]))
    : NO_EXTRAS;
  return { at: asSha(at), extras };
}
