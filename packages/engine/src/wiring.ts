import type { JobName } from "@lazy/queue/jobs";
import { pruneSaves } from "./branches/prune-saves";
import { followAdopted, followAdoptedOnChange } from "./features/adopt/follow-adopted";
import { sweepUploads } from "./features/attachments/sweep-uploads";
import { dropCheckOnClose, dropCheckOnStop, followCheck } from "./features/checks/follow-check";
import { raiseDeferrals } from "./features/clusters/deferrals";
import { importIssueRequests } from "./features/issues/issue-requests";
import { landAccept } from "./features/landing/land-accept";
import { announceOnChange } from "./features/notifications/enqueue-announcement";
import { sendNotification } from "./features/notifications/send-notification";
import { lapsePairing } from "./features/pairing/end-pairing";
import { eraseRepository } from "./features/projects/delete-project";
import { tidyProject } from "./features/projects/tidy-project";
import { reconcilePullOnChange } from "./features/pulls/enqueue-reconcile";
import { followSubmitted, followSubmittedOnChange } from "./features/pulls/follow-submitted";
import { gateOthersJob } from "./features/pulls/gate-others";
import { pollForge } from "./features/pulls/poll-forge";
import { reconcilePull } from "./features/pulls/reconcile-pull";
import { submitIfWanted } from "./features/pulls/submit-task";
import { closeReview, followWithReview } from "./features/review/after-turn";
import { closeIfQuiet } from "./features/schedules/close-quietly";
import { fireSchedule } from "./features/schedules/fire-schedule";
import { recheck } from "./features/sign-on/recheck";
import { continueHalted, enqueueContinue } from "./features/spend/continue-halted";
import { enqueueTidy, tidyTask } from "./features/tasks/tidy-task";
import { endStrandedTrials } from "./features/trials/stop-trial";
import type { Reactions } from "./kernel/change";
import type { Engine } from "./kernel/engine";
import type { JobHandler } from "./kernel/outbox";
import { wakeTask } from "./lifecycle/wake-task";
import { expireLeases } from "./runs/expire-leases";
import { endIdlePreviews } from "./runs/preview-runs";
import { resumeSuspended } from "./runs/resume-suspended";
import { announceTask } from "./views/announce-task";

// Everything that runs without being called by name: reactions, jobs and sweeps.

/** Each list runs from top to bottom, in the transaction of its event. */
export const REACTIONS: Reactions = {
  taskChanged: [
    dropCheckOnClose,
    reconcilePullOnChange,
    followAdoptedOnChange,
    followSubmittedOnChange,
    announceOnChange,
  ],
  turnEnded: [
    dropCheckOnStop,
    closeReview,
    raiseDeferrals,
    submitIfWanted,
    followWithReview,
    closeIfQuiet,
    enqueueContinue,
    enqueueTidy,
  ],
};

/** What a control worker does for each outbox row. A `run.notify` row is for the runners, and a claim removes it. */
export const JOBS: Record<Exclude<JobName, "run.notify">, JobHandler> = {
  "accept.land": landAccept,
  "task.check": followCheck,
  "task.wake": wakeTask,
  "task.continue": continueHalted,
  "pairing.lapse": lapsePairing,
  "task.announce": announceTask,
  "notification.send": sendNotification,
  "project.erase": eraseRepository,
  "task.tidy": tidyTask,
  "project.tidy": tidyProject,
  "project.prune": pruneSaves,
  "uploads.sweep": sweepUploads,
  "schedule.fire": fireSchedule,
  "pull.reconcile": reconcilePull,
  "adopted.follow": followAdopted,
  "submitted.follow": followSubmitted,
  "forge.issues": importIssueRequests,
  "forge.gates": gateOthersJob,
  "forge.poll": pollForge,
  "signOn.recheck": recheck,
};

/** What a control worker does once a second, while anything is under way. */
export const SWEEPS: ((engine: Engine) => Promise<void>)[] = [
  expireLeases,
  endIdlePreviews,
  endStrandedTrials,
  resumeSuspended,
];
