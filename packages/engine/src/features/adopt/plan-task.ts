import { keyOf } from "@lazy/core/accept/protected-files";
import { LazyError } from "@lazy/core/errors";
import { visibleText } from "@lazy/core/forge/outside-text";
import { pullRef } from "@lazy/core/forge/words";
import { LIMITS } from "@lazy/core/limits";
import { adoptedBranchPrompt, adoptedPullPrompt } from "@lazy/core/prompts/adoption-prompts";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { mergeBase } from "@lazy/git/commits";
import { readHistory } from "@lazy/git/history";
import type { Adoption } from "../../branches/adoption";
import type { BranchEdits } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import type { Target } from "../../branches/origin/refresh-project";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { whyNotTarget } from "../pulls/follow-base";
import type { Work } from "./find-work";

export type TaskPlan = { goal: string; prompt: string; root: Target; branch: BranchEdits };

/** What a new task on this work begins with. `chosen` is what the caller named. */
export async function planTask(
  engine: Engine,
  work: Work,
  chosen: { target?: string; goal?: string },
): Promise<TaskPlan> {
  const { project, branch: name, head, pull } = work;
  const repo = repoOf(engine, project.id);
  const root = await findTarget(engine, work, chosen.target);
  const base = await mergeBase(repo, root.tip, head);
  if (!base)
    throw new LazyError(
      "invalid",
      `${name} shares no history with ${root.branch}. Name the branch that it is to land on.`,
    );
  const { commits } = await readHistory(repo, head, [base]);
  const own = commits.filter(({ parents }) => parents.length === 1);
  const first = own[0] ?? commits[0];
  if (!first)
    throw new LazyError(
      "invalid",
      `${name} has no commits that ${root.branch} lacks, so there is nothing to adopt. Push some, or create a task.`,
    );

  const subjects = own.slice(0, LIMITS.commitsListed).map(({ message }) => message.split("\n", 1)[0] ?? "");
  const from = clip(pull?.author.login ?? oneLine(first.author.name || first.author.email), LIMITS.nameChars);
  const adoption: Adoption = { branch: name, pull: pull?.number ?? null, mark: pull?.forge.mark, from, head };
  const measured = await measureBranch(
    engine,
    project.id,
    { base, formerBases: [], head },
    settingsOf(engine, project),
  );
  return {
    goal:
      chosen.goal ?? clip(oneLine(visibleText(pull?.title ?? subjects[0] ?? "")) || name, LIMITS.goalChars),
    prompt: pull ? adoptedPullPrompt(pull.forge, pull) : adoptedBranchPrompt(name, subjects),
    root,
    branch: {
      ...measured,
      floor: head,
      originHead: head,
      adoption,
      adoptedName: name,
      adoptedTip: head,
      justified: measured.protectedChanges.map(keyOf),
    },
  };
}

async function findTarget(
  engine: Engine,
  { project, origin, pull }: Work,
  chosen: string | undefined,
): Promise<Target> {
  if (pull && chosen && chosen !== pull.target)
    throw new LazyError(
      "invalid",
      `${pullRef(pull.forge, pull.number)} lands on its base, ${pull.target}. Name no target, or change the base on ${pull.forge.name}.`,
    );
  const branch = pull?.target ?? chosen ?? project.defaultBranch ?? "";
  const problem = await whyNotTarget(engine, project.id, branch);
  if (problem) throw new LazyError("invalid", problem);
  const tip = await origin.fetch(branch);
  if (tip) return { branch, tip };
  throw new LazyError(
    "not_found",
    `The origin has no branch ${branch} to land on. Check the name, or push it first.`,
  );
}
