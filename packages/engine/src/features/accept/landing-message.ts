import { closedIssues, referOnly } from "@lazy/core/accept/closing-keywords";
import { messageFromReports, tidyMessage, withTrailers } from "@lazy/core/accept/commit-message";
import type { Mask } from "@lazy/core/text/mask";
import { parseTrailers } from "@lazy/git/history";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { readStory, type TaskStory } from "./task-story";

/** The message to show a person, with its closing keywords as their author wrote them. */
export async function proposedMessage(engine: Engine, task: Task, mask: Mask): Promise<string> {
  const story = await readStory(engine, task, mask);
  return compose(repoOf(engine, task.projectId), story, (text) => text);
}

/** The message of an accept that gives none, which nobody saw. */
export async function unseenMessage(engine: Engine, task: Task): Promise<string> {
  return (await acceptMessage(engine, task, { isPerson: false })).message;
}

/** An accept's message. `givenMessage` is the caller's own text, which outlasts a refusal. */
export async function acceptMessage(
  engine: Engine,
  task: Task,
  { text, isPerson }: { text?: string | undefined; isPerson: boolean },
): Promise<{ message: string; givenMessage: string | null }> {
  const repo = repoOf(engine, task.projectId);
  const story = await readStory(engine, task);
  const unseen = (words: string) => referOnly(words, story.mayClose);
  if (!text) return { message: await compose(repo, story, unseen), givenMessage: null };

  const given = story.mask.text(text);
  // A person who edited the proposed message saw its trailers, and may have taken some out.
  const isWhole = isPerson && given.split("\n").includes(`Lazy-Task: ${task.code}`);
  const added = isWhole ? { carried: [], issues: [] } : { carried: story.carried.map(unseen) };
  const isUnedited = isWhole && `${given}\n` === (await compose(repo, story, (words) => words));
  return {
    message: await compose(repo, { ...story, ...added, given }, isPerson ? (words) => words : unseen),
    givenMessage: isUnedited ? null : given,
  };
}

async function compose(repo: string, story: TaskStory, reword: (text: string) => string): Promise<string> {
  const text = reword(tidyMessage(story.given ?? messageFromReports(story.goal, story.reports)));
  // A report that ends in "Tests: all pass" has written no trailer.
  const mayHaveTrailers = story.given !== null && !text.endsWith("\n\n");
  const written = mayHaveTrailers ? await parseTrailers(repo, text) : [];
  const message = withTrailers({ ...story, text, written, carried: story.carried.map(reword) });
  const closing = closedIssues(message);
  const kept = closing.filter((issue) => !story.deferred.includes(issue));
  return kept.length < closing.length ? referOnly(message, kept) : message;
}
