import type { CheckView } from "@lazy/core/evidence/checks";
import type { Transaction } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";
import type { Task } from "../kernel/task";
import {
  CHECK_FACTS,
  type CheckFacts,
  checkView,
  latestCheck,
  outdatedReader,
  WHOLE_CHECK,
  type WholeCheck,
} from "./read-checks";

// A task shows its own latest check, or its stack's while that runs and once it has landed the task.
// A stack's failure is not shown on a task, because it says nothing about any one of them.

type StackFacts = CheckFacts & { id: string };

/** By task id, the check of each one's stack, as if it were the task's own. */
export async function stackChecks(
  db: Transaction,
  tasks: Pick<Task, "id" | "status">[],
): Promise<Map<string, StackFacts>> {
  const ids = (wanted: Task["status"]) => ({
    in: tasks.flatMap(({ id, status }) => (status === wanted ? id : [])),
  });
  const [merging, complete] = [ids("merging"), ids("complete")];
  if (merging.in.length + complete.in.length === 0) return new Map();
  const { accept: _, ...facts } = CHECK_FACTS;
  const accepts = await db.accept.findMany({
    where: {
      OR: [
        { taskId: merging, state: "landing", check: { cause: "stack", endedAt: null } },
        { taskId: complete, state: "landed", check: { cause: "stack", result: "passed" } },
      ],
    },
    select: { taskId: true, head: true, state: true, check: { select: { id: true, ...facts } } },
    orderBy: { createdAt: "asc" },
  });
  return new Map(
    accepts.flatMap(({ taskId, head, state, check }) =>
      check ? [[taskId, { ...check, head, diffDigest: "", accept: { state } }] as const] : [],
    ),
  );
}

/** The later of the two. A stack's check keeps what the task's own have found. */
export function shownCheck(own: CheckFacts | null, stack?: StackFacts): CheckFacts | StackFacts | null {
  if (!stack || (own && own.serial > stack.serial)) return own;
  const earlierFailures = own ? own.earlierFailures + Number(own.result === "failed") : 0;
  return { ...stack, earlierFailures, isFlaky: stack.isFlaky || (own?.head === stack.head && own.isFlaky) };
}

export async function readShownCheck(db: Transaction, task: Task): Promise<WholeCheck | null> {
  const [own, stacks] = await Promise.all([latestCheck(db, task.id), stackChecks(db, [task])]);
  const stack = stacks.get(task.id);
  const shown = shownCheck(own, stack);
  if (!stack || shown === own) return own;
  return {
    ...(await db.check.findUniqueOrThrow({ where: { id: stack.id }, include: WHOLE_CHECK })),
    ...shown,
  };
}

/** The check that a task shows, as it stands now. */
export async function readCheckView(engine: Engine, task: Task): Promise<CheckView | null> {
  const check = await readShownCheck(engine.db, task);
  return check && checkView(check, await outdatedReader(engine)(task, check), task.code);
}
