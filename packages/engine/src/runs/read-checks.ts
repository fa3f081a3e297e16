import type { Stacked } from "@lazy/core/accept/stack";
import type { Blame } from "@lazy/core/evidence/checks";
import {
  type CheckSummary,
  type CheckView,
  isFailing,
  NO_CHECK_SETTINGS,
  type Outdater,
  whyOutdated,
} from "@lazy/core/evidence/checks";
import { isFinished } from "@lazy/core/tasks/statuses";
import type { TaskStatus } from "@lazy/core/tasks/views";
import type { Branch, Check, Prisma, Transaction } from "@lazy/db/client";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { sha256 } from "../kernel/secrets";
import { PROJECT_SETTINGS, settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";

/** The checks of a task's own merge with its target. The landing queue runs others in its name. */
export const OWN_CHECK = { cause: { in: ["final", "asked", "accept"] } } satisfies Prisma.CheckWhereInput;

/** Selects a task's latest check. One that ended without having run says nothing, and is left out. */
export const LATEST_CHECK = {
  where: { ...OWN_CHECK, OR: [{ endedAt: null }, { result: { not: null } }] },
  orderBy: { serial: "desc" },
  take: 1,
} satisfies Prisma.Task$checksArgs;

/** What a summary needs of a check. */
export const CHECK_FACTS = {
  serial: true,
  head: true,
  diffDigest: true,
  onto: true,
  isAlone: true,
  accept: { select: { state: true } },
  settings: true,
  result: true,
  isFlaky: true,
  earlierFailures: true,
  blame: true,
} as const;

export const WHOLE_CHECK = { run: { select: { failure: true } }, accept: CHECK_FACTS.accept } as const;

export type CheckFacts = Prisma.CheckGetPayload<{ select: typeof CHECK_FACTS }>;
export type WholeCheck = Prisma.CheckGetPayload<{ include: typeof WHOLE_CHECK }>;

export function latestChecks(db: Transaction, taskId: string, take: number): Promise<WholeCheck[]> {
  const { where, orderBy } = LATEST_CHECK;
  return db.check.findMany({ where: { taskId, ...where }, orderBy, include: WHOLE_CHECK, take });
}

export async function latestCheck(db: Transaction, taskId: string): Promise<WholeCheck | null> {
  return (await latestChecks(db, taskId, 1))[0] ?? null;
}

/** A digest of all that a project gives a check besides the files. */
export async function checkSettings(
  install: Pick<Engine, "env">,
  db: Transaction,
  id: string,
): Promise<string> {
  const variables = { select: { name: true, sealedValue: true }, orderBy: { name: "asc" } } as const;
  const project = await db.project.findUniqueOrThrow({
    where: { id },
    select: { ...PROJECT_SETTINGS, variables, snapshotGeneration: true },
  });
  const { automation, sandbox } = settingsOf(install, project);
  if (!automation.accept_check) return NO_CHECK_SETTINGS;
  const { pre_turn, pre_turn_timeout, post_turn, post_turn_timeout, ...used } = automation;
  return sha256(JSON.stringify([used, sandbox, project.variables, project.snapshotGeneration]));
}

type CheckedTask = {
  projectId: string;
  status: TaskStatus;
  target: string | null;
  branch: Pick<Branch, "head" | "diffDigest"> | null;
};

/** Says what has outdated a check. It reads each project and each target once, however many tasks it is asked about. */
export function outdatedReader(
  engine: Engine,
  db: Transaction = engine.db,
): (task: CheckedTask, check: CheckFacts) => Promise<Outdater | null> {
  const known = new Map<string, Promise<string | null>>();
  const once = (key: string, read: () => Promise<string | null>) =>
    known.get(key) ?? (known.set(key, read()).get(key) as Promise<string | null>);

  return async ({ projectId, status, target, branch }, check) => {
    if (!check.result || !branch || !target) return null;
    // A finished task has no merge ahead of it. What counts is whether the check saw the one that landed.
    const sawLanding = status === "abandoned" || check.accept?.state === "landed";
    const [onto, settings] = isFinished(status)
      ? [sawLanding ? check.onto : null, check.settings]
      : await Promise.all([
          once(`${projectId} ${target}`, () => resolveCommit(repoOf(engine, projectId), branchRef(target))),
          once(projectId, () => checkSettings(engine, db, projectId)),
        ]);
    return whyOutdated(check, { ...branch, onto, settings });
  };
}

export function checkSummary(check: CheckFacts, outdated_by: Outdater | null): CheckSummary {
  return {
    state: outdated_by ? "outdated" : (check.result ?? "running"),
    result: check.result,
    outdated_by,
    flaky: check.isFlaky,
    earlier_failures: check.earlierFailures,
    blame: check.result === "failed" && outdated_by !== "commits" ? (check.blame as Blame | null) : null,
  };
}

/** `code` names the task that a stack's check is shown on. */
export function checkView(check: WholeCheck, outdatedBy: Outdater | null = null, code?: string): CheckView {
  const { id, cause, command, head, target, onto, missing, startedAt, endedAt } = check;
  return {
    id,
    ...checkSummary(check, outdatedBy),
    cause: cause === "final" || cause === "asked" ? cause : "accept",
    command,
    head,
    target,
    onto,
    stacked_with: othersInStack(check, code),
    output: check.tail,
    problem: check.run.failure?.split("\n", 1)[0] ?? null,
    missing,
    started_at: startedAt?.toISOString() ?? null,
    ended_at: endedAt?.toISOString() ?? null,
    seconds: startedAt && endedAt && Math.round((endedAt.getTime() - startedAt.getTime()) / 100) / 10,
  };
}

export function othersInStack({ cause, stack }: Pick<Check, "cause" | "stack">, code?: string): string[] {
  const codes = cause === "stack" ? (stack as Stacked[]).map((member) => member.code) : [];
  return codes.filter((other) => other !== code);
}

/** The task's latest check, if its failure stands. That does not depend on the target, so it needs no git. */
export async function failedCheckOf(
  install: Pick<Engine, "env">,
  db: Transaction,
  task: Task,
): Promise<CheckView | null> {
  const check = await latestCheck(db, task.id);
  if (check?.result !== "failed" || !task.branch) return null;
  const now = {
    ...task.branch,
    onto: check.onto,
    settings: await checkSettings(install, db, task.projectId),
  };
  const view = checkView(check, whyOutdated(check, now));
  return isFailing(view) ? view : null;
}

/** Records that an accept lands the very files that a check saw. */
export async function linkToAccept(db: Transaction, check: { id: string }, acceptId: string): Promise<void> {
  await db.check.updateMany({ where: { id: check.id }, data: { acceptId } });
}
