import { isLazyError, messageOf } from "@lazy/core/errors";
import { brokenEnvironmentPrompt } from "@lazy/core/prompts/broken-environment-prompt";
import { changedBySetup, FILLED_DISK } from "@lazy/core/prompts/worktree-prompts";
import type { Outcome, Step } from "@lazy/core/runner/protocol";
import { runHook } from "../environment/run-hook";
import { pause } from "../repeat";
import { leftoversOf } from "../worktree/leftovers";
import { refStamp } from "../worktree/ref-stamp";
import { liveNotes } from "./live-notes";
import type { OpenTurn } from "./open-turn";
import { outcomeOf } from "./outcomes";
import type { TurnRun } from "./run";
import { runAgent } from "./run-agent";
import { checkDisk, isOverDisk } from "./run-disk";
import type { Saves } from "./saves";
import { answerPendingCalls, callKeys, lendWhileWaiting } from "./suspension";
import { uploadFile } from "./upload-file";
import { startWatchdog } from "./watchdog";
import { withPictures } from "./with-pictures";

const WATCH_HEAD_MS = 1000;
const SAVE_EVERY_MS = 30_000;

async function saveWhileRunning(
  { onError }: TurnRun,
  { worktree, saves }: OpenTurn,
  over: AbortSignal,
): Promise<void> {
  let savedAt = Date.now();
  let seen: string | null = null;
  for (await pause(WATCH_HEAD_MS, over); !over.aborted; await pause(WATCH_HEAD_MS, over)) {
    const isDue = Date.now() - savedAt >= SAVE_EVERY_MS;
    const stamp = await refStamp(worktree);
    if (!isDue && stamp === seen) continue;
    // A commit is often the agent's last act, and then the save after the step does for both.
    if (!isDue) await pause(WATCH_HEAD_MS / 2, over);
    if (over.aborted) return;
    if (isDue) savedAt = Date.now();
    seen = stamp;
    await (isDue ? saves.save() : saves.saveIfHeadMoved()).catch(async (error) => {
      seen = null;
      if (!over.aborted) onError(error);
      await pause(5 * WATCH_HEAD_MS, over);
    });
  }
}

/** Returns instructions for the agent if it must do the merge itself. */
async function catchUp(run: TurnRun, saves: Saves, told?: Step["branch"]): Promise<string | null> {
  return (await saves.catchUp(told).catch(run.onError)) ?? null;
}

async function withRunnersNotes(
  run: TurnRun,
  { worktree, saves, problems, briefing }: OpenTurn,
  step: Step,
): Promise<Step> {
  const answers = await answerPendingCalls(run);
  // The branch may have moved while those answers were awaited.
  const toMerge = await catchUp(run, saves, answers ? undefined : step.branch);
  const opensConversation = step.index === 1 || step.fresh_conversation;
  const bySetup = leftoversOf(worktree).changed.map(([path]) => path);
  const words = [
    step.prompt,
    answers,
    step.name !== "catch_up" && toMerge,
    ...(opensConversation ? briefing : []),
    step.index === 1 && worktree.state().filledDisk && FILLED_DISK,
    opensConversation && bySetup.length > 0 && changedBySetup(bySetup),
    opensConversation && problems.length > 0 && brokenEnvironmentPrompt(problems),
  ];
  return { ...step, prompt: words.filter(Boolean).join("\n\n") };
}

async function runWatchedAgent(run: TurnRun, turn: OpenTurn, given: Step): Promise<Outcome> {
  const { harness, signal } = run;
  const { agent } = run.assignment;
  const assignment = { ...run.assignment, agent: { ...agent, effort: given.effort ?? agent.effort } };
  const { worktree, saves, attachments, shell } = turn;

  const over = new AbortController();
  const detail = `The agent completed no step for ${assignment.watchdog_ms / 1000} s, so it was stopped. If its commands need longer, raise agent.watchdog_output_timeout_ms.`;
  const watchdog = startWatchdog(assignment.watchdog_ms, () => run.interrupt({ kind: "crashed", detail }));
  const agentBegins = watchdog.pause();
  const lendSlot = lendWhileWaiting(run);
  const notes = liveNotes(run, turn, given, over.signal);
  const hangUp = run.network.serveStep({
    keyOf: callKeys(run, given),
    before: () => saves.saveIfHeadMoved().catch(run.onError),
    onWait(call) {
      const [takeSlotBack, resumeWatchdog] = [lendSlot(call), watchdog.pause()];
      return () => {
        takeSlotBack();
        resumeWatchdog();
      };
    },
    upload: (file) => uploadFile(run, turn, file),
    after: () => catchUp(run, saves),
    takeNotes: async () => (await notes.take({ takesPictures: false }))?.text ?? null,
  });
  try {
    const step = await withRunnersNotes(run, turn, given);
    const fetched = await attachments.fetch(step.attachments);
    const conversationId = await saves.beforeStep(step);
    await turn.servers.beforeStep();
    void saveWhileRunning(run, turn, over.signal);
    agentBegins();
    const warn = (text: string) => run.transcript.notice("warning", text);
    const sent = {
      pictures: harness.takesPictures ? fetched : [],
      followsPictures: step.attachments?.follows_pictures ?? false,
    };
    return await withPictures(sent, warn, async (pictures, isRepeat) => {
      // The harness's files hold the prompt that was refused.
      if (isRepeat) await saves.beforeStep(step);
      let hasAnswered = false;
      const outcome = await runAgent(worktree, {
        assignment,
        step: { ...step, prompt: await attachments.explain(step.prompt, step.attachments, pictures) },
        pictures,
        conversationId,
        harness,
        signal,
        env: shell.env,
        mask: run.mask,
        direct: run.network.direct,
        notes,
        sandbox: shell.sandbox,
        emit: run.transcript.add,
        onAnswer(answered) {
          hasAnswered = true;
          saves.noteAnswer(answered);
        },
        onProgress: watchdog.feed,
      });
      if (outcome.kind !== "completed") signal.throwIfAborted();
      return { outcome, hasAnswered, isResumed: conversationId !== null };
    });
  } finally {
    over.abort();
    watchdog.stop();
    hangUp();
  }
}

/** A step has not completed until its work is saved. */
async function onceSaved({ transcript }: TurnRun, saving: Promise<void>, outcome: Outcome): Promise<Outcome> {
  try {
    await saving;
  } catch (error) {
    if (isLazyError(error, "stale_lease")) throw error;
    if (outcome.kind === "completed") return outcomeOf(error, "The agent's work could not be saved.");
    transcript.notice("error", `The agent's last work could not be saved. ${messageOf(error)}`);
  }
  return outcome;
}

export async function runStep(run: TurnRun, turn: OpenTurn, step: Step): Promise<Outcome> {
  const outcome = await runWatchedAgent(run, turn, step).catch((error) =>
    run.signal.aborted ? run.signal.reason : outcomeOf(error, "The agent could not run to its end."),
  );
  await checkDisk(run);
  const saved = await onceSaved(run, turn.saves.afterStep(outcome.kind === "completed"), outcome);
  // An agent may have ended before the watch saw what it wrote.
  return isOverDisk(run.signal.reason) ? run.signal.reason : saved;
}

/** The agent's work is done, so a failure here only warns. After a shutdown, the next runner does it again. */
export async function runPostTurn(run: TurnRun, { saves, shell }: OpenTurn): Promise<Outcome> {
  const { post_turn } = run.assignment.automation;
  const done: Outcome = { kind: "completed", report: "" };
  if (!post_turn || run.assignment.turn.read_only) return done;
  await catchUp(run, saves);
  let isHandedBack = false;
  const saving = saves.afterRunning(async () => {
    const problem = await runHook(shell, "post_turn", post_turn).catch(messageOf);
    isHandedBack = problem !== null && run.signal.reason?.kind === "handed_back";
    if (problem) run.transcript.notice("warning", problem);
  });
  const outcome = await onceSaved(run, saving, done);
  if (isOverDisk(run.signal.reason)) return run.signal.reason;
  return isHandedBack ? { kind: "handed_back" } : outcome;
}
