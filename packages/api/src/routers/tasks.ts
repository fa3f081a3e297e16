import { acceptTask, acceptTaskInput } from "@lazy/engine/accept/accept-task";
import { awaitAccept, awaitAcceptInput } from "@lazy/engine/accept/await-accept";
import { taskInput } from "@lazy/engine/access/scope";
import { closeTask, closeTaskInput } from "@lazy/engine/tasks/close-task";
import { createTask, createTaskInput } from "@lazy/engine/tasks/create-task";
import { discardDraft, discardDraftInput } from "@lazy/engine/tasks/drafts";
import { followTask, followTaskInput } from "@lazy/engine/tasks/follow-task";
import { listTasks, listTasksInput } from "@lazy/engine/tasks/list-tasks";
import { listChanges, showPatch, showPatchInput } from "@lazy/engine/tasks/read-changes";
import { showTask } from "@lazy/engine/tasks/show-task";
import { startTask } from "@lazy/engine/tasks/start-task";
import { stopTask } from "@lazy/engine/tasks/stop-task";
import { unblockTask, unblockTaskInput } from "@lazy/engine/tasks/unblock-task";
import { waitForTasks, waitForTasksInput } from "@lazy/engine/tasks/wait-for-tasks";
import { readTranscript, readTranscriptInput } from "@lazy/engine/turns/transcript";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { asPerson, person, router } from "../procedures";

export const tasks = router({
  create: person.input(createTaskInput).mutation(asPerson(createTask)),
  start: person.input(taskInput).mutation(asPerson(startTask)),
  unblock: person.input(unblockTaskInput).mutation(asPerson(unblockTask)),
  discardDraft: person.input(discardDraftInput).mutation(asPerson(discardDraft)),
  stop: person.input(taskInput).mutation(asPerson(stopTask)),
  close: person.input(closeTaskInput).mutation(asPerson(closeTask)),
  accept: person.input(acceptTaskInput).mutation(asPerson(acceptTask)),
  awaitAccept: person.input(awaitAcceptInput).query(asPerson(awaitAccept)),
  list: person.input(listTasksInput).query(asPerson(listTasks)),
  show: person.input(taskInput).query(asPerson(showTask)),
  wait: person.input(waitForTasksInput).query(asPerson(waitForTasks)),
  changes: person.input(taskInput).query(asPerson(listChanges)),
  patch: person.input(showPatchInput).query(asPerson(showPatch)),
  transcript: person.input(readTranscriptInput).query(asPerson(readTranscript)),

  // A client that reconnects sends the last id that it saw, which is its place in the transcript.
  live: person
    .input(
      followTaskInput.extend({
        lastEventId: z
          .string()
          .regex(/^\d{1,9}$/)
          .nullish(),
      }),
    )
    .subscription(async function* ({ ctx, input, signal }) {
      const after = input.lastEventId ? Number(input.lastEventId) : input.after;
      for await (const { cursor, update } of followTask(
        ctx.engine,
        ctx.caller,
        { ...input, after },
        signal,
      )) {
        yield tracked(String(cursor), update);
      }
    }),
});
