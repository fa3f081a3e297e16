import { setTimeout as sleep } from "node:timers/promises";
import { targetGone, UNSYNCED } from "@lazy/core/accept/origin-reasons";
import { isLazyError, type Reason } from "@lazy/core/errors";
import type { Project } from "@lazy/db/client";
import { LRUCache } from "lru-cache";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { missingLfsObjects } from "../../branches/lfs/new-objects";
import { refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
import { unknownSubmoduleCommits } from "../../branches/submodules/unknown-commits";
import { originKey } from "../../connections/origin-key";
import type { Steerer } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";

/**
 * How long to wait for the origin.
 * A page learns of a late answer by a signal, but a command has only one chance.
 */
const WAIT_MS = { page: 300, other: 4000 };
/** For this long, an answer that came too late is used in place of asking again. */
const LATE_ANSWER_VALID_MS = 20_000;

type Answer = { reasons: Reason[]; tookMs: number; at: number };
type Question = { answer: Promise<Answer>; since: number };

const answers = new LRUCache<string, Answer>({ max: 1000, ttl: 120_000 });
const open = new Map<string, Question>();
/** Refreshes in flight, by project, so that tasks which are shown together ask the origin once. */
const refreshes = new Map<string, ReturnType<typeof refreshProject>>();

/** The LFS objects and submodule commits that a commit refers to, and that no clone could get. */
export async function missingObjects(
  engine: Engine,
  project: Project,
  move: { onto: string; commit: string },
): Promise<Reason[]> {
  const lfs = await missingLfsObjects(engine, project, move);
  return [...(lfs ? [lfs] : []), ...(await unknownSubmoduleCommits(engine, project, move))];
}

/**
 * Updates Lazy's copy of the target, and returns the accept's blockers that only the origin knows.
 * Null while a slow origin has not answered.
 */
export async function askOrigin(
  engine: Engine,
  caller: Steerer,
  project: Project,
  task: Task,
): Promise<Reason[] | null> {
  const isPage = caller.kind === "person" && caller.credential?.kind === "session";
  const waitMs = WAIT_MS[isPage ? "page" : "other"];
  // Not for an agent, whose accepts land in Lazy and which shows many tasks.
  const withBranches = (project.origin !== null || isAdopted(task)) && caller.kind === "person";
  const { head, target, originHead } = branchOf(task);
  const key = [task.id, head, target, originHead, withBranches, originKey(project)].join(" ");
  const last = answers.get(key);
  if (last && last.tookMs > waitMs && performance.now() - last.at < LATE_ANSWER_VALID_MS) return last.reasons;

  const question = open.get(key) ?? ask(key, objections(engine, project, task, withBranches));
  // A timer may fire a little early, and an answer that it missed must count as late.
  const left = Math.max(0, question.since + waitMs + 10 - performance.now());
  const answer = await Promise.race([question.answer, sleep(left, null, { ref: false })]);
  if (answer) return answer.reasons;
  question.answer.then(
    () => engine.signals.publish([topics.task(task.id)]),
    (err: unknown) => engine.log.error({ err, taskId: task.id }, "Could not ask the origin about an accept"),
  );
  return last?.reasons ?? null;
}

function ask(key: string, objections: Promise<Reason[]>): Question {
  const since = performance.now();
  const answer = objections
    .then((reasons) => {
      const at = performance.now();
      const answer = { reasons, at, tookMs: at - since };
      answers.set(key, answer);
      return answer;
    })
    .finally(() => open.delete(key));
  open.set(key, { answer, since });
  return { answer, since };
}

async function objections(
  engine: Engine,
  project: Project,
  task: Task,
  withBranches: boolean,
): Promise<Reason[]> {
  const { base, head } = branchOf(task);
  return [
    ...(withBranches ? await branchObjections(engine, project, task) : []),
    ...(await missingObjects(engine, project, { onto: base, commit: head })),
  ];
}

async function branchObjections(engine: Engine, seen: Project, task: Task): Promise<Reason[]> {
  const { target } = branchOf(task);
  const refresh =
    refreshes.get(seen.id) ?? refreshProject(engine, seen).finally(() => refreshes.delete(seen.id));
  refreshes.set(seen.id, refresh);
  try {
    const { project, origin } = await refresh;
    const isGone =
      !task.parentId && !(await origin.fetch(target)) && !project.formerDefaultBranches.includes(target);
    const isUnsynced = await unsyncedCopy(repoOf(engine, project.id), origin, task);
    return [...(isGone ? [targetGone(target)] : []), ...(isUnsynced ? [UNSYNCED] : [])];
  } catch (error) {
    if (!isLazyError(error)) throw error;
    // A subtask's target is in Lazy, so an origin that is down does not block it.
    return task.parentId ? [] : [{ code: error.code, message: error.message }];
  }
}
