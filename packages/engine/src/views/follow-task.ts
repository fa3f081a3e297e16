import { LIMITS } from "@lazy/core/limits";
import type { TaskView } from "@lazy/core/tasks/views";
import type { TranscriptEntry } from "@lazy/core/turns/transcript";
import type { z } from "zod";
import type { Person } from "../kernel/access/caller";
import { follow } from "../kernel/access/follow";
import { findTask, taskInput } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";
import { topics } from "../kernel/topics";
import { entriesBetween, seqInput } from "../lifecycle/transcript";
import { taskView } from "./task-view";

export const followTaskInput = taskInput.extend({ after: seqInput.default(0) });

export type TaskUpdate = { kind: "task"; task: TaskView } | { kind: "events"; entries: TranscriptEntry[] };

/** The task and its transcript, now and as they change. A view is sent after the events that preceded it. */
export async function* followTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof followTaskInput>,
  abort?: AbortSignal,
): AsyncGenerator<{ cursor: number; update: TaskUpdate }> {
  const find = () => findTask(engine, caller, input, "read");
  const { id, projectId } = (await find()).task;
  let cursor = input.after;
  let shown = "";
  let isQueued = false;
  const ofView = [topics.task(id), topics.children(id)];
  const queue = topics.queue(projectId);
  for await (const changed of follow(engine, caller, [...ofView, queue, topics.transcript(id)], abort)) {
    const isStale: boolean = ofView.some((topic) => changed.has(topic)) || (isQueued && changed.has(queue));
    const task: TaskView | null = isStale ? await taskView(engine, caller, await find()) : null;
    if (task) isQueued = task.status === "merging";
    for (let full = true; full; ) {
      const entries = await entriesBetween(engine, id, cursor, cursor + LIMITS.eventsPerBatch);
      full = entries.length === LIMITS.eventsPerBatch;
      cursor += entries.length;
      if (entries.length) yield { cursor, update: { kind: "events", entries } };
    }
    if (task && JSON.stringify(task) !== shown) {
      shown = JSON.stringify(task);
      yield { cursor, update: { kind: "task", task } };
    }
  }
}
