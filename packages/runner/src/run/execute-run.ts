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
import { keepLease } from "./heartbeat";
import { jobOf } from "./job-of";
import { createNetwork } from "./network";
import type { Run } from "./run";
import { runCheck } from "./run-check";
import { usingDisk } from "./run-disk";
import { runTrial } from "./run-trial";
import { runTurn } from "./run-turn";
import { createTranscript } from "./transcript";

const LOST: Outcome = { kind: "crashed", detail: "The runner lost its lease on this turn." };

function runAsItsKind(run: Run, log: Logger): Promise<Outcome | null> {
  const { assignment } = run;
  switch (assignment.kind) {
    case "turn": {
      const harness = HARNESS_ADAPTERS[assignment.agent.harness];
      // A program with no conversation makes its calls again itself.
      const pendingCalls = harness.conversationFolder ? assignment.suspended_calls : [];
      return runTurn({ ...run, assignment, harness, pendingCalls }, log);
    }
    case "check":
      return runCheck({ ...run, assignment });
    case "preview":
      return runPreview({ ...run, assignment });
    case "trial":
      return runTrial({ ...run, assignment });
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
  const { lease, kind } = assignment;
  const task = kind === "turn" ? assignment.task.code : assignment.task_code;
  const log = context.logger.child({ ...lease, kind, task });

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
    // A preview sends only the end of its output, with its result.
    async (from, events) =>
      kind === "preview" ? undefined : repeat(() => server.append({ lease, from, events })),
    mask,
    onError,
  );
  const network = createNetwork(context, assignment, mask, {
    onModelFailure: interrupt,
    warn: (text) => transcript.notice("warning", text),
  });
  const releaseLease = keepLease(server.heartbeat, assignment, {
    traffic: network.traffic,
    onStop: () => interrupt({ kind: "stopped" }),
    onLost: () => interrupt(LOST),
  });
  const job = jobOf(context, assignment);
  const run = { context, assignment, job, slot, mask, transcript, network, signal, interrupt, onError };

  log.info(kind === "turn" ? { harness: assignment.agent.harness } : {}, "Run claimed");
  try {
    const outcome = await context.mutex(worktreeFolder(context.dir, job), () =>
      usingDisk(run, () => runAsItsKind(run, log)),
    );
    if (outcome?.kind !== "handed_back") context.isolatedRuns.delete(lease.run_id);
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
    network.close();
    shutdown.removeEventListener("abort", onShutdown);
  }
}
