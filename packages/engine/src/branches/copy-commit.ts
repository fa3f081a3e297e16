import { createCommit, type NewCommit } from "@lazy/git/commits";
import type { WholeCommit } from "@lazy/git/history";
import type { Change } from "../kernel/change";
import type { Committer } from "./signing-key";

/** A commit with the author and dates of `original`, so that copying it twice gives the same commit. */
export function copyCommit(
  { repo, committer, signingKey }: Committer & { repo: string },
  { author, authorDate, committedSeconds }: WholeCommit,
  content: Pick<NewCommit, "tree" | "parents" | "message">,
): Promise<string> {
  // An agent can write a commit with an author or a date that git would not make.
  const seconds = /^\d{1,10}$/.test(String(committedSeconds)) ? committedSeconds : 0;
  return createCommit(repo, {
    ...content,
    author: /\w/.test(author.name + author.email) ? author : committer,
    authorDate: /^\d{1,10} [+-][01]\d[0-5]\d$/.test(authorDate) ? authorDate : undefined,
    committer,
    signingKey,
    at: new Date(1000 * seconds),
  });
}

/** Points the accepts of subtasks to the copies of their commits. `copies` maps each commit to its copy. */
export async function followCopies(
  { tx }: Change,
  projectId: string,
  copies: Map<string, string>,
): Promise<void> {
  const where = { commit: { in: [...copies.keys()] }, task: { projectId } };
  for (const { id, commit } of await tx.accept.findMany({ where }))
    await tx.accept.update({ where: { id }, data: { commit: copies.get(commit ?? "") } });
}
