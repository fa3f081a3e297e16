import { isLazyError } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { createMask } from "@lazy/core/text/mask";
import type { Logger } from "pino";
import type { RunnerContext } from "../context";
import { HARNESS_ADAPTERS } from "../harnesses/adapters";
import { runPreview } from "../preview/run-preview";
import type { Slot } from "../slots";
import { worktreeFolder } from "../worktree/folder";
import { rescueUnsaved } from "../worktree/rescue";
import { keepLease } from "./heartbeat";
import { type OpenTurn, openTurn } from "./open-turn";
import { outcomeOf } from "./outcomes";
import { createOutlets } from "./outlets";
import type { Run } from "./run";
import { runCheck } from "./run-check";
import { runPostTurn, runStep } from "./run-step";
import { createTranscript } from "./transcript";

const LOST: Outcome = { kind: "crashed", detail: "The runner lost its lease on this turn." };

async function runSteps(run: Run, log: Logger): Promise<Outcome | null> {
  const { server, repeat } = run.context;
  const { lease } = run.assignment;
  let outcome: Outcome = { kind: "completed", report: "" };
  let turn: OpenTurn | undefined;
  try {
    turn = await openTurn(run);
  } catch (error) {
    outcome = outcomeOf(error, "The worktree could not be prepared.");
  }
  if (run.signal.aborted) outcome = run.signal.reason;

  try {
    for (let step = 0; ; ) {
      await run.transcript.flush();
      const instructions = step === 0 ? turn?.instructions : undefined;
      outcome = run.mask.deep(outcome);
      const report = {
        lease,
        step,
        outcome,
        instructions: run.mask.deep(instructions),
        ...run.outlets.traffic(),
      };
      const answer = await repeat(() => server.next(report));
      if (answer.kind === "closed") return outcome;
      step = answer.kind === "step" ? answer.step.index : answer.index;
      if (turn)
        outcome = await (answer.kind === "step" ? runStep(run, turn, answer.step) : runPostTurn(run, turn));
    }
  } catch (err) {
    log.warn({ err }, "Gave the run up; sending what was not saved as a rescue");
    if (turn && !run.assignment.turn.read_only) await rescueUnsaved(turn.worktree);
    return null;
  } finally {
    await turn?.close();
  }
}

/**
 * Takes one run from its claim to its close, and gives the last outcome that it reported. Never throws.
 * The reason of `shutdown` is the outcome of a run that it cuts short.
 */
export async function executeRun(
  context: RunnerContext,
  assignment: Assignment,
  slot: Slot,
  shutdown: AbortSignal,
): Promise<Outcome | null> {
  const { server, repeat } = context;
  const { lease, check, preview } = assignment;
  const log = context.logger.child({ ...lease, task: assignment.task.code });

  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (outcome: Outcome) => interruption.abort(outcome);
  const onShutdown = () => interrupt(shutdown.reason);
  const onError = (err: unknown) =>
    isLazyError(err, "stale_lease") ? interrupt(LOST) : log.warn({ err }, "Could not save or report");
  if (shutdown.aborted) onShutdown();
  shutdown.addEventListener("abort", onShutdown);

  const mask = createMask(assignment.variables.flatMap(({ value, is_secret }) => (is_secret ? [value] : [])));
  const transcript = createTranscript(
    // These have no turn, and the end of their output goes with their result.
    async (from, events) =>
      check || preview ? undefined : repeat(() => server.append({ lease, from, events })),
    mask,
    onError,
  );
  const outlets = createOutlets(context, assignment, mask, {
    onModelFailure: interrupt,
    warn: (text) => transcript.notice("warning", text),
  });
  const heartbeat = check ? server.checkHeartbeat : preview ? server.previewHeartbeat : server.heartbeat;
  const releaseLease = keepLease(heartbeat, assignment, {
    traffic: outlets.traffic,
    onStop: () => interrupt({ kind: "stopped" }),
    onLost: () => interrupt(LOST),
  });
  const harness = HARNESS_ADAPTERS[assignment.agent.harness];
  const run = { context, assignment, harness, slot, mask, transcript, outlets, signal, interrupt, onError };

  log.info({ harness: assignment.agent.harness }, "Run claimed");
  try {
    const outcome = await context.lanes(worktreeFolder(context.dir, assignment), () =>
      check ? runCheck(run, check) : preview ? runPreview(run, preview) : runSteps(run, log),
    );
    log.info(
      { outcome: outcome?.kind, detail: outcome && "detail" in outcome ? outcome.detail : undefined },
      "Run ended",
    );
    return outcome;
  } catch (err) {
    log.error({ err }, "Run abandoned; unsaved work stays in its worktree");
    return null;
  } finally {
    releaseLease();
    outlets.close();
    shutdown.removeEventListener("abort", onShutdown);
  }
}
