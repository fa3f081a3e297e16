import { referOnly } from "@lazy/core/accept/closing-keywords";
import { subjectAndBody, tidyMessage } from "@lazy/core/accept/commit-message";
import type { Project, User } from "@lazy/db/client";
import { createCommit } from "@lazy/git/commits";
import { landingAuthor } from "../../branches/adoption";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { unseenMessage } from "./landing-message";
import { readStory } from "./task-story";

/** The text of a task's pull request, which the forge's own button may put in a commit. */
export async function publicWords(
  engine: Engine,
  task: Task,
): Promise<{ code: string; title: string; reports: string[] }> {
  const { code, goal, given, reports, mayClose } = await readStory(engine, task);
  const title = (given && subjectAndBody(tidyMessage(given)).subject) || goal;
  return {
    code,
    title: referOnly(title, mayClose),
    reports: reports.map((report) => referOnly(report, mayClose)),
  };
}

type Merge = {
  tree: string;
  onto: string;
  /** A second parent. */
  merged?: string;
  message?: string | null;
  /** A fixed time gives the same commit again, for which git's earlier answers are cached. */
  at?: Date;
};

/**
 * A task's merge as one unsigned commit, to be checked and thrown away. What lands is made from its tree.
 * It has the real message, for a check that reads it.
 */
export async function squashCommit(
  engine: Engine,
  task: Task & { owner: User; project: Project },
  { tree, onto, merged, message, at = engine.now() }: Merge,
): Promise<string> {
  const repo = repoOf(engine, task.projectId);
  return createCommit(repo, {
    tree,
    parents: merged ? [onto, merged] : [onto],
    message: message ?? (await unseenMessage(engine, task)),
    author: await landingAuthor(repo, task),
    committer: settingsOf(engine, task.project).identity,
    at,
  });
}
