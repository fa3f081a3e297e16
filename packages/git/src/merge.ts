import { createCommit } from "./commits";
import { gitFailure, tryGit } from "./run-git";

/** After a conflict, the tree's files hold git's markers. */
export type Merge = { tree: string } & ({ kind: "clean" } | { kind: "conflict"; paths: string[] });

/** Merges two commits over their common history, with no checkout. */
export async function mergeCommits(repo: string, ours: string, theirs: string): Promise<Merge> {
  const flags = ["--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
  const args = ["merge-tree", ...flags, ours, theirs];
  const result = await tryGit(repo, args);
  const [tree, ...paths] = result.stdout.toString().split("\0").filter(Boolean);
  // An unknown commit also exits with 1, but prints no tree.
  if (!tree || (result.code !== 0 && result.code !== 1)) throw gitFailure(args, result);
  return result.code === 0 ? { kind: "clean", tree } : { kind: "conflict", tree, paths };
}

/** Merges what each side changed since `base`, whatever else their histories share. */
export async function mergeOver(repo: string, base: string, ours: string, theirs: string): Promise<Merge> {
  // Git 2.39 cannot be told the merge base, so each side gets a stand-in whose only parent is the base.
  const nobody = { name: "Lazy", email: "" };
  const standIn = (commit: string) =>
    createCommit(repo, {
      tree: `${commit}^{tree}`,
      parents: [base],
      message: "",
      author: nobody,
      committer: nobody,
      at: new Date(0),
    });
  return mergeCommits(repo, ...(await Promise.all([standIn(ours), standIn(theirs)])));
}
