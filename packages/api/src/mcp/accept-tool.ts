import { LazyError } from "@lazy/core/errors";
import { acceptTask, acceptTaskInput } from "@lazy/engine/features/accept/accept-task";
import { acceptTasks, acceptTasksInput } from "@lazy/engine/features/accept/accept-tasks";
import { awaitAccept } from "@lazy/engine/features/accept/await-accept";
import { awaitAccepts } from "@lazy/engine/features/accept/await-accepts";
import { summariseTask } from "@lazy/engine/views/show-task";
import type { z } from "zod";
import { lean, standing } from "./lean-answers";
import { longPoll } from "./long-poll";
import { STEERERS } from "./steering-tools";
import { type Call, type Json, type Tool, tool } from "./tool";

function acceptOne(call: Call, input: z.infer<typeof acceptTaskInput>): Promise<Json | null> {
  const { engine, caller } = call;
  return longPoll(
    call,
    () => acceptTask(engine, caller, input),
    async ({ id: accept_id }, timeout_ms) => {
      const { state, target, commit, warnings } = await awaitAccept(engine, caller, {
        ...input,
        accept_id,
        timeout_ms,
      });
      // An agent gets no answer until the wait is over.
      if (state === "landing" && caller.kind === "turn") return { isOver: false, answer: {} };
      const task = await summariseTask(engine, caller, input);
      return {
        isOver: state !== "landing",
        answer: {
          ...standing(task),
          // A builder tells its person where the work went.
          ...(caller.kind === "person" && { target, commit, timed_out: state === "landing" }),
          ...lean({ warnings }),
        },
      };
    },
  );
}

function acceptSeveral(call: Call, input: z.infer<typeof acceptTasksInput>): Promise<Json | null> {
  const { engine, caller } = call;
  return longPoll(
    call,
    () => acceptTasks(engine, caller, input),
    async ({ accept_ids, refused: unqueued }, timeout_ms) => {
      const { accepted, refused, landing } = await awaitAccepts(engine, caller, {
        ...input,
        accept_ids,
        timeout_ms,
      });
      const warned = accepted.flatMap(({ code, warnings }) => (warnings.length ? { code, warnings } : []));
      return {
        isOver: landing.length === 0,
        awaited: { acceptIds: landing.map(({ id }) => id) },
        answer: {
          accepted: accepted.map(({ code }) => code),
          refused: [...unqueued, ...refused],
          ...(warned.length > 0 && { warned }),
          ...(landing.length > 0 && { landing: landing.map(({ code }) => code), timed_out: true }),
        },
      };
    },
  );
}

export const ACCEPT_TOOL: Tool = tool(
  "lazy_accept",
  STEERERS,
  acceptTaskInput.partial({ task: true }).extend({ tasks: acceptTasksInput.shape.tasks.optional() }),
  (call, { task, tasks, ...input }) => {
    const names = [...new Set([task ?? [], tasks ?? []].flat())];
    if (task && names.length === 1) return acceptOne(call, { ...input, task });
    if (names.length === 0) throw new LazyError("invalid", "Give either task_id or task_ids.");
    if (input.head || input.message || input.reason)
      throw new LazyError("invalid", "head, message and reason are for one task. Give that one as task_id.");
    return acceptSeveral(call, { ...input, tasks: names });
  },
  "Land parked tasks' work on their parent's branch or their target. Give all that are ready as task_ids: they share one check. Your worktree follows by itself.",
);
