import { LIMITS } from "@lazy/core/limits";
import { howToResolve } from "@lazy/core/prompts/sync-prompt";
import { isSyncResolved } from "@lazy/core/turns/next-step";
import { acceptTask, acceptTaskInput } from "@lazy/engine/features/accept/accept-task";
import { awaitAccept } from "@lazy/engine/features/accept/await-accept";
import { awaitCheck } from "@lazy/engine/features/checks/read-check";
import { startCheck } from "@lazy/engine/features/checks/start-check";
import { syncTask } from "@lazy/engine/features/sync/sync-task";
import { askTask, askTaskInput } from "@lazy/engine/features/tasks/continue-task";
import { once } from "@lazy/engine/kernel/access/act";
import { taskInput } from "@lazy/engine/kernel/access/scope";
import { type Awaited, markWaiting } from "@lazy/engine/runs/mark-waiting";
import { awaitTurn } from "@lazy/engine/views/await-turn";
import { summariseTask } from "@lazy/engine/views/show-task";
import { awaitFirst, beginWait } from "@lazy/engine/views/wait-for-first";
import { waitForTasksInput } from "@lazy/engine/views/wait-for-tasks";
import { z } from "zod";
import { firstPages } from "./pages";
import { STEERERS } from "./steering-tools";
import { type Call, type Json, type Tool, tool } from "./tool";

/** Agent CLIs abandon a call after five minutes, and a builder has no gateway to repeat it. */
const BUILDER_WAIT_MS = 240_000;

/** Without `awaited`, the call waits on the task that `begin` returned. */
type Poll = { isOver: boolean; answer: Json; awaited?: Awaited };

/**
 * Runs `begin` once, then polls until the wait is over. An agent's first call returns at once, so that its
 * runner can free the slot. The gateway then repeats the call, and each repeat is a long poll.
 */
async function longPoll<Begun extends { task_id: string }>(
  { engine, caller, hungUp }: Call,
  begin: () => Promise<Begun>,
  poll: (begun: Begun, ms: number) => Promise<Poll>,
): Promise<Json | null> {
  const { receipt, isRepeat } = await once(engine, caller, begin);
  const paged = (answer: Json) => firstPages(answer, () => "lazy_show has the rest.");
  if (caller.kind === "turn") {
    let waitsOn: Awaited | null = null;
    try {
      const { isOver, answer, awaited } = await poll(receipt, isRepeat ? LIMITS.longestWaitMs : 0);
      if (!isOver) waitsOn = awaited ?? { id: receipt.task_id };
      return isOver ? paged(answer) : null;
    } finally {
      await markWaiting(engine, caller, waitsOn);
    }
  }
  const deadline = performance.now() + BUILDER_WAIT_MS;
  for (;;) {
    const { isOver, answer } = await poll(receipt, LIMITS.longestWaitMs);
    if (isOver || hungUp.aborted || performance.now() > deadline) return paged(answer);
  }
}

export const WAITING_TOOLS: Tool[] = [
  tool(
    "lazy_wait",
    STEERERS,
    waitForTasksInput.omit({ timeout_ms: true }).extend({
      timeout: z
        .number()
        .min(0)
        .max(30 * 86_400)
        .optional()
        .describe("Seconds. Leave it out to wait as long as it takes."),
    }),
    (call, input) =>
      longPoll(
        call,
        () => beginWait(call.engine, call.caller, input),
        async (wait, ms) => {
          const left = () => Math.max(0, (wait.until ?? Infinity) - Date.now());
          const { settled, pending, arrived } = await awaitFirst(
            call.engine,
            call.caller,
            wait,
            Math.min(ms, left()),
          );
          const timed_out = settled.length + arrived.length === 0 && pending.length > 0;
          const idle = settled.length + pending.length === 0 && {
            note: "Nothing that you named is running, and you have been told how each one ended. lazy_show has it again.",
          };
          return {
            isOver: !timed_out || left() < 1,
            awaited: { codes: pending, until: wait.until },
            answer: { settled, pending, timed_out, ...(arrived.length > 0 && { arrived }), ...idle },
          };
        },
      ),
    "Wait until one of these tasks has settled, and get its check, flags, report, review and raised items; for one that is parked already, at once. Waiting costs nothing, so never poll or sleep. Deal with what has settled, then call again with those still pending.",
  ),
  tool(
    "lazy_ask",
    STEERERS,
    askTaskInput,
    (call, input) =>
      longPoll(
        call,
        () => askTask(call.engine, call.caller, input),
        async ({ turn }, timeout_ms) => {
          const { ending, report, problem } = await awaitTurn(call.engine, call.caller, {
            ...input,
            turn,
            timeout_ms,
          });
          return {
            isOver: ending !== null,
            answer: { turn, answer: report, problem, timed_out: ending === null },
          };
        },
      ),
    "Put a question to a parked task's agent in a read-only turn, and get its answer. This costs far less than reading its diff.",
  ),
  tool(
    "lazy_sync",
    STEERERS,
    taskInput,
    (call, input) =>
      longPoll(
        call,
        () => syncTask(call.engine, call.caller, input),
        async ({ merged, conflict, turn }, timeout_ms) => {
          if (!conflict) return { isOver: true, answer: { merged, conflicts: [] } };
          const answer = {
            merged,
            conflicts: conflict.paths,
            ...(!conflict.is_last && { afterwards: "Sync again, for the target." }),
          };
          if (!turn) return { isOver: true, answer: { ...answer, next: howToResolve(conflict) } };
          const { ending, report, problem } = await awaitTurn(call.engine, call.caller, {
            ...input,
            turn,
            timeout_ms,
          });
          return {
            isOver: ending !== null,
            answer: {
              ...answer,
              turn,
              resolved: isSyncResolved(ending),
              timed_out: ending === null,
              report,
              problem,
            },
          };
        },
      ),
    "Merge a parked task's target into its branch. If that conflicts, its agent resolves it, and this waits for that. A driver may sync itself, and then resolves any conflict itself.",
  ),
  tool(
    "lazy_check",
    STEERERS,
    taskInput,
    (call, input) =>
      longPoll(
        call,
        () => startCheck(call.engine, call.caller, input),
        async ({ id: check_id }, timeout_ms) => {
          const { state, result, flaky, seconds, problem, output } = await awaitCheck(
            call.engine,
            call.caller,
            {
              ...input,
              check_id,
              timeout_ms,
            },
          );
          return {
            isOver: state !== "running",
            awaited: { checkId: check_id },
            answer: { state, result, flaky, seconds, ...(result === "failed" && { problem, output }) },
          };
        },
      ),
    "Run the project's check on a parked task's merge with its target, and get the result. It lands nothing. A final and an accept run it by themselves.",
  ),
  tool(
    "lazy_accept",
    STEERERS,
    acceptTaskInput,
    (call, input) =>
      longPoll(
        call,
        () => acceptTask(call.engine, call.caller, input),
        async ({ id: accept_id }, timeout_ms) => {
          const { state, target, commit, warnings } = await awaitAccept(call.engine, call.caller, {
            ...input,
            accept_id,
            timeout_ms,
          });
          // An agent gets no answer until the wait is over.
          if (state === "landing" && call.caller.kind === "turn") return { isOver: false, answer: {} };
          const task = await summariseTask(call.engine, call.caller, input);
          return {
            isOver: state !== "landing",
            answer: {
              ...task,
              target,
              commit,
              timed_out: state === "landing",
              ...(warnings.length > 0 && { warnings }),
            },
          };
        },
      ),
    "Land a parked task's work: a subtask as one commit on its parent's branch, any other on its target. A refusal lists all that stands in the way. Your own worktree follows by itself.",
  ),
];
