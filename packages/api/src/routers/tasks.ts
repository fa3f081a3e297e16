import { acceptTask, acceptTaskInput } from "@lazy/engine/accept/accept-task";
import { approveFiles, approveFilesInput } from "@lazy/engine/accept/approve-files";
import { awaitAccept, awaitAcceptInput } from "@lazy/engine/accept/await-accept";
import { taskInput } from "@lazy/engine/access/scope";
import { revertChild } from "@lazy/engine/clusters/revert-child";
import { submitTask, submitTaskInput } from "@lazy/engine/forge/submit-task";
import { comment, commentInput } from "@lazy/engine/notes/add-note";
import { writeJournal, writeJournalInput } from "@lazy/engine/notes/write-journal";
import { endPairing, finishPairing, finishPairingInput, pair, pairInput } from "@lazy/engine/pairing/pair";
import { syncTask } from "@lazy/engine/sync/sync-task";
import { closeTask, closeTaskInput, rejectTask } from "@lazy/engine/tasks/close-task";
import {
  askTask,
  askTaskInput,
  resumeTask,
  resumeTaskInput,
  reviewTask,
  unblockTask,
  unblockTaskInput,
} from "@lazy/engine/tasks/continue-task";
import { createTask, createTaskInput } from "@lazy/engine/tasks/create-task";
import { discardDraft, discardDraftInput } from "@lazy/engine/tasks/drafts";
import { editSeenTaskInput, editTask } from "@lazy/engine/tasks/edit-task";
import { followTask, followTaskInput } from "@lazy/engine/tasks/follow-task";
import { listTasks, listTasksInput } from "@lazy/engine/tasks/list-tasks";
import { listChanges, listChangesInput, showPatch, showPatchInput } from "@lazy/engine/tasks/read-changes";
import { reopenTask } from "@lazy/engine/tasks/reopen-task";
import { reparentTask, reparentTaskInput } from "@lazy/engine/tasks/reparent-task";
import { showHistory, showTask } from "@lazy/engine/tasks/show-task";
import { startTask, startTaskInput } from "@lazy/engine/tasks/start-task";
import { stopTask, stopTaskInput } from "@lazy/engine/tasks/stop-task";
import { tagTask, tagTaskInput, untagTask } from "@lazy/engine/tasks/tag-task";
import { waitForTasks, waitForTasksInput } from "@lazy/engine/tasks/wait-for-tasks";
import { awaitTurn, awaitTurnInput } from "@lazy/engine/turns/await-turn";
import { readTranscript, readTranscriptInput } from "@lazy/engine/turns/transcript";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { actingOnce, asPerson, person, router, send, thenShow } from "../procedures";

export const tasks = router({
  create: send(createTaskInput).mutation(thenShow(createTask)),
  edit: send(editSeenTaskInput).mutation(thenShow(editTask)),
  tag: send(tagTaskInput).mutation(thenShow(tagTask)),
  untag: person.input(tagTaskInput).mutation(thenShow(untagTask)),
  start: send(startTaskInput).mutation(thenShow(startTask)),
  unblock: send(unblockTaskInput).mutation(thenShow(unblockTask)),
  resume: person.input(resumeTaskInput).mutation(thenShow(resumeTask)),
  ask: send(askTaskInput).mutation(actingOnce(askTask)),
  review: person.input(taskInput).mutation(thenShow(reviewTask)),
  sync: person.input(taskInput).mutation(asPerson(syncTask)),
  submit: person.input(submitTaskInput).mutation(thenShow(submitTask)),
  pair: person.input(pairInput).mutation(thenShow(pair)),
  finishPairing: person.input(finishPairingInput).mutation(thenShow(finishPairing)),
  endPairing: person.input(taskInput).mutation(thenShow(endPairing)),
  reparent: send(reparentTaskInput).mutation(thenShow(reparentTask)),
  approve: person.input(approveFilesInput).mutation(thenShow(approveFiles)),
  revert: send(taskInput).mutation(thenShow(revertChild)),
  awaitTurn: person.input(awaitTurnInput).query(asPerson(awaitTurn)),
  comment: send(commentInput).mutation(actingOnce(comment)),
  journal: send(writeJournalInput).mutation(actingOnce(writeJournal)),
  discardDraft: person.input(discardDraftInput).mutation(asPerson(discardDraft)),
  stop: person.input(stopTaskInput).mutation(thenShow(stopTask)),
  close: send(closeTaskInput).mutation(thenShow(closeTask)),
  reject: send(closeTaskInput).mutation(thenShow(rejectTask)),
  reopen: person.input(taskInput).mutation(thenShow(reopenTask)),
  accept: person.input(acceptTaskInput).mutation(asPerson(acceptTask)),
  history: person.input(taskInput).query(asPerson(showHistory)),
  awaitAccept: person.input(awaitAcceptInput).query(asPerson(awaitAccept)),
  list: person.input(listTasksInput).query(asPerson(listTasks)),
  show: person.input(taskInput).query(asPerson(showTask)),
  wait: person.input(waitForTasksInput).query(asPerson(waitForTasks)),
  changes: person.input(listChangesInput).query(asPerson(listChanges)),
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
