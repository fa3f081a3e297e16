import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { ownerOf } from "../access/by";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import { withDriversAgent } from "../clusters/as-child";
import type { Engine } from "../engine";
import { settingsOf } from "../settings/settings-of";
import { beginTurn } from "../turns/begin-turn";
import { agentChoiceInput, assertRunnable } from "./agent-choice";
import { cutBranch, fetchGround } from "./cut-branch";
import { publishBranch } from "./task-refs";

export const startTaskInput = taskInput.extend(agentChoiceInput.shape);

/** Cuts the task's branch from its freshly fetched target, and queues its first turn. */
export async function startTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof startTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  assertMay("start", scope.task);
  const ground = await fetchGround(engine, scope);
  const settings = settingsOf(engine, ground.project);
  await assertRunnable(
    engine,
    ground.project,
    await withDriversAgent(engine.db, scope.task, settings),
    ownerOf(caller),
    input,
  );
  const receipt = await actOn(engine, caller, scope, async (change, task, by) =>
    beginTurn(change, await withDriversAgent(change.tx, await cutBranch(change, task, ground), settings), {
      cause: "start",
      by,
      owner: ownerOf(caller),
      choice: input,
    }),
  );
  await publishBranch(engine, scope.task);
  return receipt;
}
