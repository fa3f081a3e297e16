import { howToResolve } from "@lazy/core/prompts/sync-prompt";
import { isSyncResolved } from "@lazy/core/turns/next-step";
import { awaitCheck } from "@lazy/engine/features/checks/read-check";
import { startCheck } from "@lazy/engine/features/checks/start-check";
import { syncTask } from "@lazy/engine/features/sync/sync-task";
import { askTask, askTaskInput } from "@lazy/engine/features/tasks/continue-task";
import { taskInput } from "@lazy/engine/kernel/access/scope";
import { awaitTurn } from "@lazy/engine/views/await-turn";
import { awaitFirst, beginWait } from "@lazy/engine/views/wait-for-first";
import { waitForTasksInput } from "@lazy/engine/views/wait-for-tasks";
import { z } from "zod";
import { ACCEPT_TOOL } from "./accept-tool";
import { lean, settledTask } from "./lean-answers";
import { longPoll } from "./long-poll";
import { STEERERS } from "./steering-tools";
import { type Tool, tool } from "./tool";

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
        .describe("Seconds. Best left out."),
    }),
    (call, input) =>
      longPoll(
        call,
        () => beginWait(call.engine, call.caller, input),
        async (wait, ms) => {
          const left = () => Math.max(0, (wait.until ?? Infinity) - Date.now());
          const { settled, pending, arrived, crashing, hasNews } = await awaitFirst(
            call.engine,
            call.caller,
            wait,
            Math.min(ms, left()),
          );
          const timed_out = !hasNews && pending.length > 0;
          const idle = settled.length + pending.length === 0 && {
            note: "Nothing that you named is running, and you have been told how each one ended. lazy_show has it again.",
          };
          return {
            isOver: !timed_out || left() < 1,
            awaited: { codes: pending, until: wait.until },
            answer: {
              settled: settled.map(settledTask),
              pending,
              timed_out,
              ...lean({ arrived, crashing: crashing.map((one) => lean({ ...one, running: !one.retry_at })) }),
              ...idle,
            },
          };
        },
      ),
    "Wait until one of these has settled or keeps crashing, and get its check, flags, report, review and raised items. Waiting is free: never poll or sleep. Then call again with those pending.",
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
    "Ask a parked task's agent, in a read-only turn. Far cheaper than reading its diff.",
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
              merged: isSyncResolved(ending) ? [...merged, conflict.from] : merged,
              turn,
              resolved: isSyncResolved(ending),
              timed_out: ending === null,
              report,
              problem,
            },
          };
        },
      ),
    "Merge a parked task's target into it, and wait while its agent resolves any conflict. A driver may sync itself.",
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
    "Run the project's check on a parked task's merge with its target. A final and an accept do so already.",
  ),
  ACCEPT_TOOL,
];
