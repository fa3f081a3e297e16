import { type ProtectedChange, protectedChanges } from "@lazy/core/accept/protected-files";
import { neutralise } from "@lazy/core/text/harmless";
import { mergeBase } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { mergeCommits } from "@lazy/git/merge";

type Work = { base: string; head: string; adoptedTip?: string | null };

/**
 * The changes to protected files from `base` to `head`. On an adopted branch, undoing a person's change to such a
 * file is one too, although it leaves nothing in the diff.
 */
export async function protectedChangesIn(
  repo: string,
  { base, head, adoptedTip }: Work,
  patterns: string[],
  settingsPaths: string[],
): Promise<ProtectedChange[]> {
  const between = async (from: string, to: string) =>
    protectedChanges(await changedFiles(repo, from, to), patterns, settingsPaths);
  const changes = await between(base, head);
  // What the person has pushed and the task has yet to merge is not undone.
  const theirs = adoptedTip && (await mergeBase(repo, adoptedTip, head));
  if (theirs && theirs !== head) {
    const fork = (await mergeBase(repo, base, theirs)) ?? base;
    const gone = new Set((await between(fork, theirs)).map(({ path }) => path));
    for (const { path } of changes) gone.delete(path);
    if (gone.size) {
      // Nor is what the target has changed in the same way.
      const { tree } = await mergeCommits(repo, theirs, base);
      changes.push(...(await between(tree, head)).filter(({ path }) => gone.has(path)));
    }
  }
  return changes.map((change) => ({ ...change, path: neutralise(change.path) }));
}
