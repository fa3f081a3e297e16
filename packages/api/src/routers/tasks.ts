import { acceptTask, acceptTaskInput } from "@lazy/engine/features/accept/accept-task";
import { acceptTasks, acceptTasksInput } from "@lazy/engine/features/accept/accept-tasks";
import { approveFiles, approveFilesInput } from "@lazy/engine/features/accept/approve-files";
import { awaitAccept, awaitAcceptInput } from "@lazy/engine/features/accept/await-accept";
import { awaitAccepts, awaitAcceptsInput } from "@lazy/engine/features/accept/await-accepts";
import { withdrawAccept } from "@lazy/engine/features/accept/withdraw-accept";
import { adoptWork, adoptWorkInput } from "@lazy/engine/features/adopt/adopt-work";
import { listAdoptable } from "@lazy/engine/features/adopt/list-adoptable";
import {
  listChanges,
  listChangesInput,
  showPatch,
  showPatchInput,
} from "@lazy/engine/features/changes/read-changes";
import { revertChild } from "@lazy/engine/features/clusters/revert-child";
import { comment, commentInput } from "@lazy/engine/features/notes/comment";
import { writeJournal, writeJournalInput } from "@lazy/engine/features/notes/write-journal";
import {
  endPairing,
  finishPairing,
  finishPairingInput,
  pair,
  pairInput,
} from "@lazy/engine/features/pairing/pair";
import { submitTask, submitTaskInput } from "@lazy/engine/features/pulls/submit-task";
import { syncTask } from "@lazy/engine/features/sync/sync-task";
import { closeTask, closeTaskInput, rejectTask } from "@lazy/engine/features/tasks/close-task";
import {
  askTask,
  askTaskInput,
  resumeTask,
  resumeTaskInput,
  reviewTask,
  unblockTask,
  unblockTaskInput,
} from "@lazy/engine/features/tasks/continue-task";
import { createTask, createTaskInput } from "@lazy/engine/features/tasks/create-task";
import { discardDraft, discardDraftInput } from "@lazy/engine/features/tasks/drafts";
import { editSeenTaskInput, editTask } from "@lazy/engine/features/tasks/edit-task";
import { reopenTask } from "@lazy/engine/features/tasks/reopen-task";
import { reparentTask, reparentTaskInput } from "@lazy/engine/features/tasks/reparent-task";
import { startTask, startTaskInput } from "@lazy/engine/features/tasks/start-task";
import { stopTask, stopTaskInput } from "@lazy/engine/features/tasks/stop-task";
import { tagTask, tagTaskInput, untagTask } from "@lazy/engine/features/tasks/tag-task";
import { projectInput, taskInput } from "@lazy/engine/kernel/access/scope";
import { readTranscript, readTranscriptInput } from "@lazy/engine/lifecycle/transcript";
import { awaitTurn, awaitTurnInput } from "@lazy/engine/views/await-turn";
import { followTask, followTaskInput } from "@lazy/engine/views/follow-task";
import { listTasks, listTasksInput } from "@lazy/engine/views/list-tasks";
import { showHistory, showTask } from "@lazy/engine/views/show-task";
import { waitForTasks, waitForTasksInput } from "@lazy/engine/views/wait-for-tasks";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { actingOnce, asPerson, person, router, send, thenShow } from "../procedures";

export const tasks = router({
  create: send(createTaskInput).mutation(thenShow(createTask)),
  adopt: send(adoptWorkInput).mutation(thenShow(adoptWork)),
  adoptable: person.input(projectInput).query(asPerson(listAdoptable)),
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
  accept: send(acceptTaskInput).mutation(actingOnce(acceptTask)),
  acceptMany: send(acceptTasksInput).mutation(actingOnce(acceptTasks)),
  withdraw: send(taskInput).mutation(thenShow(withdrawAccept)),
  history: person.input(taskInput).query(asPerson(showHistory)),
  awaitAccept: person.input(awaitAcceptInput).query(asPerson(awaitAccept)),
  awaitAccepts: person.input(awaitAcceptsInput).query(asPerson(awaitAccepts)),
  list: person.input(listTasksInput).query(asPerson(listTasks)),
  show: person.input(taskInput).query(asPerson(showTask)),
  wait: person.input(waitForTasksInput).query(asPerson(waitForTasks)),
  changes: person.input(listChangesInput).query(asPerson(listChanges)),
  patch: person.input(showPatchInput).query(asPerson(showPatch)),
  transcript: person.input(readTranscriptInput).query(asPerson(readTranscript)),

  // A client that reconnects sends the last id that it saw, which is its position in the transcript.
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
