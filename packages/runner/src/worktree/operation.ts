import type { LooseExtras } from "@lazy/core/runner/checkout";
import { asLines } from "@lazy/core/text/as-lines";
import type { Box } from "../box";
import { AGENT_GIT_DIR, asSha } from "./git";
import { restoreGitFiles, storeGitFiles } from "./git-files";
import { agentIndex, NO_ENTRY, scratchIndex, topRepository } from "./repository";
import type { Worktree } from "./worktree";

// Git's unfinished operation: its files in `.git`, and the index with its conflicts.

type Name = NonNullable<LooseExtras["operation"]>;

/** The first that exists names the operation. */
const MARKS: Record<string, Name> = {
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  REVERT_HEAD: "revert",
  CHERRY_PICK_HEAD: "cherry-pick",
  sequencer: "cherry-pick",
};

const FILES = [
  ...Object.keys(MARKS),
  ...[
    "MERGE_MSG",
    "MERGE_MODE",
    "MERGE_AUTOSTASH",
    "SQUASH_MSG",
    "REBASE_HEAD",
    "ORIG_HEAD",
    "refs/rewritten",
  ],
];

const LIST_FILES = `cd .git && for name in ${FILES.join(" ")}; do [ ! -e $name ] || echo $name; done`;

/** `no-ff` keeps the second parent even where it is an ancestor of the first, as after a change of parent. */
const MARK_AS_MERGING = `printf '%s\\n' "$1" > .git/MERGE_HEAD; printf %s "$2" > .git/MERGE_MSG; printf no-ff > .git/MERGE_MODE`;

/** An index as objects. `unmerged` has the lines of `git ls-files --unmerged`. */
export type SavedIndex = { staged: string; unmerged: string[] };

export type SavedOperation = SavedIndex & {
  /** A tree of its files in `.git`. */
  files: string;
  /** The commits that those files name. */
  commits: string[];
};

async function listFiles(box: Box): Promise<string[]> {
  return (await box.exec(["sh", "-c", LIST_FILES])).output.split("\n").filter(Boolean);
}

export async function findOperation(box: Box): Promise<Name | undefined> {
  return (await listFiles(box)).map((name) => MARKS[name]).find(Boolean);
}

export async function forgetOperation(box: Box): Promise<void> {
  await box.exec(["rm", "-rf", ...[...FILES, "AUTO_MERGE"].map((name) => `.git/${name}`)]);
}

export async function markAsMerging(box: Box, theirs: string, message: string): Promise<void> {
  await box.exec(["sh", "-c", MARK_AS_MERGING, "sh", theirs, message]);
}

export async function listUnmerged(worktree: Worktree): Promise<string[]> {
  const top = topRepository(worktree);
  return (await top.own(["ls-files", "--unmerged"], agentIndex(top))).split("\n").filter(Boolean);
}

const removals = (unmerged: string[]): string[] => unmerged.map((line) => line.replace(/^[^\t]*/, NO_ENTRY));

export async function saveOperation(worktree: Worktree): Promise<SavedOperation> {
  const { box, git } = worktree;
  const scratch = scratchIndex(topRepository(worktree));
  const unmerged = await listUnmerged(worktree);
  await box.exec(["cp", ".git/index", scratch.env.GIT_INDEX_FILE]);
  await git.own(["update-index", "--index-info"], { ...scratch, stdin: asLines(removals(unmerged)) });
  const staged = asSha(await git.own(["write-tree"], scratch));

  const files = await storeGitFiles(worktree, AGENT_GIT_DIR, ["HEAD", ...(await listFiles(box))]);
  const ids = await git.own(["grep", "-a", "-h", "-o", "-w", "-E", "[0-9a-f]{40}", files], {
    mayDecline: true,
  });
  const types = await git.own(["cat-file", "--batch-check=%(objectname) %(objecttype)"], {
    stdin: `${ids}\n`,
  });
  const commits = types.split("\n").flatMap((line) => (line.endsWith(" commit") ? [line.slice(0, 40)] : []));
  return { staged, unmerged, files, commits: [...new Set(commits)] };
}

export async function restoreIndex(worktree: Worktree, { staged, unmerged }: SavedIndex): Promise<void> {
  const top = topRepository(worktree);
  await top.own(["read-tree", "--reset", staged], agentIndex(top));
  const stdin = asLines([...removals(unmerged), ...unmerged]);
  await top.own(["update-index", "--index-info"], { ...agentIndex(top), stdin });
}

/** Its files include HEAD, so this leaves the worktree on the branch or commit where the agent was. */
export async function resumeOperation(worktree: Worktree, saved: SavedOperation): Promise<void> {
  await restoreIndex(worktree, saved);
  await restoreGitFiles(worktree, AGENT_GIT_DIR, saved.files);
  // A rebase ends by moving its branch, which this worker may never have had.
  const read = "cat .git/rebase-*/head-name .git/rebase-*/orig-head 2>/dev/null";
  const [ref, commit] = (await worktree.box.exec(["sh", "-c", read], { mayDecline: true })).output.split(
    "\n",
  );
  if (ref?.startsWith("refs/heads/") && commit) await worktree.git.refs(["update-ref", ref, asSha(commit)]);
}
