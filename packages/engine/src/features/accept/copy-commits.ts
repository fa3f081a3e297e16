import { referOnly } from "@lazy/core/accept/closing-keywords";
import { withoutLazyTrailers } from "@lazy/core/accept/trailers";
import type { Project } from "@lazy/db/client";
import type { WholeCommit } from "@lazy/git/history";
import { copyCommit } from "../../branches/copy-commit";
import { subtaskCommits } from "../../branches/own-commits";
import { type Committer, lazyCommitter } from "../../branches/signing-key";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { readStory } from "./task-story";

/** Makes a task's own commits fit for the origin: signed under `git.sign`, and with messages that do no harm. */
export type Copier = Committer & {
  repo: string;
  /** With no forged trailer, and closing only the task's own issues. */
  messageOf(commit: WholeCommit): string;
};

export async function openCopier(
  engine: Engine,
  project: Project,
  task: Task,
  commits: WholeCommit[],
): Promise<Copier> {
  const [{ mayClose }, landed, committer] = await Promise.all([
    readStory(engine, task),
    subtaskCommits(engine, task, commits),
    lazyCommitter(engine, project),
  ]);
  return {
    ...committer,
    repo: repoOf(engine, project.id),
    // A subtask's message went through this when it was accepted, unless a person saw it.
    messageOf: ({ sha, message }) =>
      landed.has(sha) ? message : referOnly(withoutLazyTrailers(message), mayClose),
  };
}

/** Copies those of `commits` that are not fit as they are, and their descendants. Maps each to its copy. */
export async function copyUnfit(copier: Copier, commits: WholeCommit[]): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  const copyOf = (sha: string) => copies.get(sha) ?? sha;
  for (const commit of commits) {
    // A revert names the commit that it undoes.
    const message = copier.messageOf(commit).replace(/\b[0-9a-f]{40}\b/g, copyOf);
    const isFit = message === commit.message && !commit.parents.some((parent) => copies.has(parent));
    if (isFit && !copier.signingKey) continue;
    // Ed25519 signatures are deterministic, so a commit that Lazy has already signed comes out the same.
    const copy = await copyCommit(copier, commit, {
      tree: commit.tree,
      parents: commit.parents.map(copyOf),
      message,
    });
    if (copy !== commit.sha) copies.set(commit.sha, copy);
  }
  return copies;
}
