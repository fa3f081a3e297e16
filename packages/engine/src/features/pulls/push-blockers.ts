import { type Leak, secretInFiles, secretInHistory } from "@lazy/core/accept/leaks";
import { ciUnapproved, except, isCiDefinition, pushUnapproved } from "@lazy/core/accept/protected-files";
import type { Reason } from "@lazy/core/errors";
import type { Settings } from "@lazy/core/settings/schema";
import { neutralise } from "@lazy/core/text/harmless";
import { contains, mergeBase } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { branchOf } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import { settingsPaths } from "../../branches/origin/read-settings-file";
import { protectedChangesIn } from "../../branches/protected-changes";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { landingBranches } from "./landing-branches";

/** `tip` is the target's, `copy` the origin's copy of the branch, and `cleared` a commit whose secrets a person allowed. */
export type PlannedPush = { commit: string; tip: string; copy: string | null; cleared: string | null };

/** `needsSquash`: a secret is only in commits that the agent may not rewrite. */
export type PushBlockers = { commit: string; reasons: Reason[]; needsSquash: boolean };

/** Why a task's branch must not go to the origin. */
export async function pushBlockers(engine: Engine, task: Task, push: PlannedPush): Promise<PushBlockers> {
  const { commit, tip, copy, cleared } = push;
  const repo = repoOf(engine, task.projectId);
  const { base, floor, adoptedName } = branchOf(task);
  const fork = (await mergeBase(repo, tip, commit)) ?? base;
  const finder = await leakFinder(engine, task.projectId);
  const inHistory = await finder.inHistory(commit, [tip, copy, cleared]);
  const isNew = ({ name }: Leak) => inHistory.some((leak) => leak.name === name && leak.path !== null);
  // A secret that a person's own commits have is on the origin already.
  const from = (adoptedName && copy) || fork;
  const inFiles = inHistory.length ? (await finder.inFiles({ from, to: commit })).filter(isNew) : [];
  const isFixed = await Promise.all(
    inHistory.slice(0, 20).map((leak) => contains(repo, floor, leak.commit ?? commit)),
  );

  const project = await engine.db.project.findUniqueOrThrow({
    where: { id: task.projectId },
    include: { forgeLink: { select: { projectId: true } } },
  });
  const unapproved = await unapprovedPaths(repo, task, { ...push, fork }, settingsOf(engine, project));
  const ci = unapproved.filter(isCiDefinition);
  // With no forge, nobody reviews the push before it is on a branch that others use.
  const others = project.forgeLink ? [] : unapproved.filter((path) => !isCiDefinition(path));
  const landing =
    adoptedName && commit !== copy ? await landingBranches(engine.db, project, [adoptedName]) : [];

  const secret = inFiles.length ? secretInFiles(inFiles) : secretInHistory(inHistory, true);
  return {
    commit,
    reasons: [
      ...[...landing].map(([name, what]) => ({
        code: "landing_branch",
        message: `${name} is ${what}, so only an accept may put an agent's commits on it. Close this task and create one that lands on ${name}, or let nothing land there.`,
      })),
      ...(inHistory.length ? [secret] : []),
      ...(ci.length ? [ciUnapproved(ci.map(finder.mask.text))] : []),
      ...(others.length ? [pushUnapproved(others.map(finder.mask.text))] : []),
    ],
    needsSquash: inFiles.length === 0 && isFixed.includes(true),
  };
}

/** The protected files that the push would change without a person's approval. */
async function unapprovedPaths(
  repo: string,
  task: Task,
  { commit, copy, fork }: PlannedPush & { fork: string },
  { permissions }: Settings,
): Promise<string[]> {
  const { approvals, adoptedTip } = branchOf(task);
  const work = { base: fork, head: commit, adoptedTip };
  const changes = await protectedChangesIn(
    repo,
    work,
    permissions.protected,
    await settingsPaths(repo, fork),
  );
  const unapproved = except(changes, approvals).map(({ path }) => path);
  if (!copy || !unapproved.length) return unapproved;
  // What someone has pushed there by hand has run already.
  const files = await changedFiles(repo, copy, commit);
  const unsent = new Set(files.flatMap(({ path, old_path }) => [path, old_path ?? path].map(neutralise)));
  return unapproved.filter((path) => unsent.has(path));
}
