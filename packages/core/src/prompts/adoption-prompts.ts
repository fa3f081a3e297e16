import type { Pull } from "../forge/facts";
import { fenced, visibleText } from "../forge/outside-text";
import type { ForgeWords } from "../forge/words";
import { clip } from "../text/harmless";
import { joinSections } from "./briefing";
import { ISSUE_CHARS, outside } from "./forge-prompts";

const BEGUN =
  "A person began this work, and your branch starts with their commits. Read its diff first, then do what the feedback, comments and failed checks ask, in the author's style, and leave the rest as it is. Only add commits: never amend, rebase or squash those that are there, since the author still works on them.";

export function adoptedPullPrompt(
  forge: ForgeWords,
  { number, title, body }: Pick<Pull, "number" | "title" | "body">,
): string {
  return joinSections([
    BEGUN,
    `It is ${forge.pull} ${forge.mark}${number}, and Lazy pushes your commits to it after each turn. Below are its title, which this task's goal may repeat, and its description. ${outside(forge.name)}`,
    fenced(clip(visibleText(`${title}\n\n${body}`), ISSUE_CHARS)),
  ]);
}

export function adoptedBranchPrompt(branch: string, subjects: string[]): string {
  return joinSections([
    BEGUN,
    `Below are their branch's name and their commits' subjects, one of which this task's goal may repeat. ${outside("the repository")}`,
    fenced(clip(visibleText([branch, "", ...subjects].join("\n")), ISSUE_CHARS)),
  ]);
}

/** `conflicting` is the ref of the agent's commits that no longer apply. */
export function forcePushNote(copy: string, conflicting: string | null): string {
  return joinSections([
    `A person force-pushed the adopted branch to ${copy.slice(0, 7)}, and your branch was rebuilt on that. What they dropped is meant to be gone: do not bring it back.`,
    conflicting
      ? `Some of your commits conflict with the new history, and are not on the branch. They are at ${conflicting}, where your side won each conflict. Compare that with HEAD, and commit what is still needed, keeping the person's changes.`
      : "",
  ]).trimEnd();
}
