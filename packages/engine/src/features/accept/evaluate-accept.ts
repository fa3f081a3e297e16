import { acceptBlockers, isReviewed } from "@lazy/core/accept/blockers";
import type { Gate } from "@lazy/core/accept/gates";
import { alreadyMerged } from "@lazy/core/accept/origin-reasons";
import { protectedChanges, unseenPaths } from "@lazy/core/accept/protected-files";
import { acceptWarnings } from "@lazy/core/accept/warnings";
import type { Reason } from "@lazy/core/errors";
import type { ForgeCheck, Mergeability, Requirement } from "@lazy/core/forge/facts";
import { USUAL_WORDS } from "@lazy/core/forge/words";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { FINISHED_STATUSES, isBusy } from "@lazy/core/tasks/statuses";
import type { Actor, RescuedWork } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import { hasFeedbackSinceFinal } from "@lazy/core/turns/next-step";
import type { Project, Transaction } from "@lazy/db/client";
import { wordsOf } from "@lazy/forge/forges";
import { treeOf } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { rawLfsFiles } from "@lazy/git/lfs";
import { mergeOver } from "@lazy/git/merge";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { undeclaredGitlinks } from "@lazy/git/submodules";
import { branchOf } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import { findMarkers } from "../../branches/find-markers";
import { looseWorkOf } from "../../branches/loose-work";
import { settingsPaths } from "../../branches/origin/read-settings-file";
import { rescuedWork } from "../../branches/rescued-work";
import { offersRevertedWork } from "../../branches/reverted-work";
import { protectedChangesOf, undecidedFiles } from "../../branches/undecided-files";
import { byCaller } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { TASK_PARTS } from "../../kernel/task";
import { ancestorsOf, parentFacts } from "../../lifecycle/family";
import { isOpenQuestion } from "../../lifecycle/open-questions";
import { remeasure } from "../../lifecycle/remeasure";
import {
  checkView,
  LATEST_CHECK,
  outdatedReader,
  WHOLE_CHECK,
  type WholeCheck,
} from "../../runs/read-checks";
import { OPEN_REVIEWS, reviewGate } from "../review/review-gate";
import { askOrigin } from "./ask-origin";
import { UNREAD_WORDS, unreadWords } from "./unread-words";

export type Asker = {
  actor: Actor;
  reviewedHead?: string | undefined;
  overrides?: string[];
  /** The blockers that the origin gave. Null if it has not answered. */
  fromOrigin?: Reason[] | null;
  /** Set for an accept under way, which runs the check again whatever an earlier one found. */
  isLanding?: boolean;
  /** Leaves out the forge's own blockers. */
  withoutForge?: boolean;
};

/** `tree` is what would land, if nothing blocks the accept. */
export type Evaluation = {
  blockers: Reason[];
  warnings: Reason[];
  rescued: RescuedWork[];
  tree: string | null;
  /** The task's latest check. */
  check: WholeCheck | null;
  /** It changes the project's settings file. */
  changesSettings: boolean;
};

/** Computes an accept's blockers and warnings, by merging the task into `tip` without moving any ref. */
export async function evaluateAccept(
  engine: Engine,
  project: Project,
  seen: Task,
  tip: string,
  asker: Asker,
): Promise<Evaluation> {
  const { db } = engine;
  const { actor, reviewedHead, overrides = [], fromOrigin = [], isLanding } = asker;
  const task = await remeasure(engine, project, seen);
  const repo = repoOf(engine, project.id);
  const branch = branchOf(task);
  const { base, head, target } = branch;
  const settings = settingsOf(engine, project);
  const [merge, targetTree, rows, undecided, gitlinks, markers, isReverted, finder] = await Promise.all([
    mergeOver(repo, base, tip, head),
    treeOf(repo, tip),
    readAround(db, task),
    undecidedFiles(db, task),
    undeclaredGitlinks(repo, base, head),
    findMarkers(repo, branch),
    offersRevertedWork(db, repo, task),
    leakFinder(engine, project.id),
  ]);
  const {
    children,
    parent,
    pulls: [pull],
    accepts: [lastAccept],
    checks: [check = null],
  } = rows;
  const ancestors = parent ? [parent, ...(await ancestorsOf(db, parent))] : [];
  const gate = reviewGate({ ...task, reviews: rows.reviews }, ancestors, settings, actor);
  const rescued = rows.rescues.length ? await rescuedWork(engine, task) : [];
  const protectedBranches = rows.project.forgeLink?.protectedBranches ?? [];
  const isClean = merge.kind === "clean";
  // If the target has not moved, the merge equals the head, whose diff is already cached.
  const landing = isClean && tip !== base ? { from: tip, to: merge.tree } : { from: base, to: head };
  const [files, inFiles, inHistory, outdatedBy] = await Promise.all([
    isClean ? changedFiles(repo, landing.from, landing.to) : [],
    finder.inFiles(landing),
    // A subtask's commits are squashed into its parent, and so are never pushed.
    task.parentId ? [] : finder.inHistory(head, [tip, base, branch.originHead, pull?.clearedHead ?? null]),
    check && outdatedReader(engine)(task, check),
  ]);
  const hasCheck = Boolean(settings.automation.accept_check);
  // A failure under other settings only warns. One whose settings are not known is taken to be under these.
  const isSameSettings = outdatedBy !== "settings" || check?.settings === null;
  const isFailed = hasCheck && check?.result === "failed" && check.tree === merge.tree && isSameSettings;
  const failedCheck =
    isFailed && !isLanding
      ? { output: check.run.failure ?? "", blame: checkView(check).blame, isSynced: base === tip }
      : null;
  const linked = files.length ? await settingsPaths(repo, tip) : [];
  const isPerson = actor === "human";
  const words = rows.project.forgeLink ? wordsOf(rows.project.forgeLink.forge) : USUAL_WORDS;

  // A submitted branch that is merged has nothing left to land or to judge, and its accept only completes it.
  const isSubmitted = branch.submittedHead !== null && !parent && !pull && !hasLooseWork(looseWorkOf(task));
  if (isSubmitted && !isLanding && isClean && merge.tree === targetTree && isReviewed(head, reviewedHead))
    return {
      blockers: [],
      warnings: [alreadyMerged(target)],
      rescued,
      tree: null,
      check,
      changesSettings: false,
    };

  const blockers = acceptBlockers({
    target,
    base,
    head,
    reviewedHead,
    overrides: overrides as Gate[],
    fromOrigin: fromOrigin ?? [],
    loose: looseWorkOf(task),
    leaks: { inFiles, inUnpushed: pull ? inHistory : [] },
    markers,
    isReverted: isReverted && !isPerson,
    undeclaredGitlinks: gitlinks.map(neutralise),
    questions: rows.raisedItems.filter(isOpenQuestion).map(({ title }) => title),
    reviewBlockers: gate.holds.map(({ code, message }) => ({ code, message })),
    undecided: undecided.map(({ path }) => finder.mask.text(path)),
    unseenProtected: unseenPaths(
      protectedChanges(files, settings.permissions.protected, linked),
      protectedChangesOf(task),
    ).map(finder.mask.text),
    rawLfs: (await rawLfsFiles(repo, merge.tree, files)).map(neutralise),
    busyChildren: children
      .filter(({ status, resumeAt }) => isBusy(status) || resumeAt)
      .map(({ code }) => code),
    parent: parent && parentFacts(parent),
    forge:
      pull && !asker.withoutForge
        ? { pull: pull.mergeability as Mergeability, unmet: pull.unmet as Requirement[] }
        : { isProtected: !asker.withoutForge && !parent && protectedBranches.includes(target) },
    words,
    failedCheck,
    merge: isClean
      ? { kind: "clean", changesTarget: merge.tree !== targetTree }
      : { kind: "conflict", paths: merge.paths.map(neutralise) },
  });
  const warnings = acceptWarnings({
    ...unreadWords(rows),
    target,
    hasCheck,
    check: check && failedCheck === null ? checkView(check, outdatedBy) : null,
    isFinalOutdated: task.isFinal && hasFeedbackSinceFinal(rows.turns),
    reviewWarnings: gate.warnings,
    isReverted: isReverted && isPerson,
    checks: (pull?.checks ?? []) as ForgeCheck[],
    changesAskedBy: pull?.changesAskedBy ?? [],
    words,
    pullProblem: blockers.length ? null : (pull?.problem ?? null),
    leaksInHistory: pull || inFiles.length ? [] : inHistory,
    rescued,
    unfinished: children.map(({ code }) => code),
    lastRefusal:
      lastAccept?.state === "refused" && lastAccept.head === head ? (lastAccept.reasons as Reason[]) : [],
    isOriginUnchecked: fromOrigin === null,
  });
  const changesSettings = files.some(({ path, old_path }) =>
    linked.some((one) => [path, old_path].includes(one)),
  );
  return { blockers, warnings, rescued, tree: blockers.length ? null : merge.tree, check, changesSettings };
}

function readAround(db: Transaction, { id }: Task) {
  return db.task.findUniqueOrThrow({
    where: { id },
    select: {
      children: {
        where: { status: { notIn: FINISHED_STATUSES } },
        select: { code: true, status: true, resumeAt: true },
        orderBy: { createdAt: "asc" },
      },
      ...UNREAD_WORDS,
      parent: { include: TASK_PARTS },
      reviews: OPEN_REVIEWS,
      checks: { ...LATEST_CHECK, include: WHOLE_CHECK },
      turns: { select: { cause: true, ending: true }, orderBy: { sequence: "desc" } },
      rescues: { where: { settled: false }, select: { commit: true }, take: 1 },
      pulls: { where: { state: "open" }, take: 1 },
      accepts: { orderBy: { createdAt: "desc" }, take: 1 },
      project: { select: { forgeLink: { select: { forge: true, protectedBranches: true } } } },
    },
  });
}

/** Evaluates against Lazy's copy of the target, with no call to the origin. */
export async function evaluateAsLastSeen(
  engine: Engine,
  project: Project,
  task: Task,
  asker: Asker,
): Promise<Evaluation> {
  const { base, target } = branchOf(task);
  const tip = await resolveCommit(repoOf(engine, project.id), branchRef(target));
  return evaluateAccept(engine, project, task, tip ?? base, asker);
}

/** Evaluates against the target as the origin has it now, for someone who is deciding whether to accept. */
export async function evaluateNow(
  engine: Engine,
  caller: Steerer,
  seen: Project,
  task: Task,
): Promise<Evaluation> {
  const fromOrigin = await askOrigin(engine, caller, seen, task);
  // The origin may have had a newer lazy.toml.
  const project = await engine.db.project.findUniqueOrThrow({ where: { id: seen.id } });
  return evaluateAsLastSeen(engine, project, task, { actor: byCaller(caller).actor, fromOrigin });
}
