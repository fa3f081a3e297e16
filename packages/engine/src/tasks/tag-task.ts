import { tagInput, withTags } from "@lazy/core/tasks/tags";
import type { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { changeTask } from "./change-task";

export const tagTaskInput = taskInput.extend({ tag: tagInput });

type Operation = (engine: Engine, caller: Steerer, input: z.infer<typeof tagTaskInput>) => Promise<Receipt>;

function retag(kind: string, after: (tags: string[], tag: string) => string[]): Operation {
  return async (engine, caller, input) =>
    actOn(engine, caller, await findTask(engine, caller, input, "steer"), async (change, task, by) => {
      await changeTask(change, task, { kind, by }, { tags: after(task.tags, input.tag) });
    });
}

export const tagTask = retag("tagged", (tags, tag) => withTags(tags, [tag]));
export const untagTask = retag("untagged", (tags, tag) => tags.filter((other) => other !== tag));
