import { isLazyError, messageOf } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { Outcome, Step } from "@lazy/core/runner/protocol";
import type { RunnerContext } from "../context";
import { createGateway, GATEWAY_PORT } from "../gateway/gateway";
import { mcpRoute } from "../gateway/mcp-route";
import { createMeter } from "../gateway/meter";
import { modelRoutes } from "../gateway/model-route";
import { HARNESS_ADAPTERS } from "../harnesses/adapters";
import { pause } from "../repeat";
import { worktreeFolder } from "../worktree/folder";
import { prepareWorktree } from "../worktree/prepare";
import { rescueUnsaved } from "../worktree/rescue";
import type { Worktree } from "../worktree/worktree";
import { keepLease } from "./heartbeat";
import { outcomeOf } from "./outcomes";
import { runAgent } from "./run-agent";
import { createSaves, type Saves } from "./saves";
import { createTranscript } from "./transcript";

const WATCH_HEAD_MS = 1000;
const SAVE_EVERY_MS = 30_000;

const SHUT_DOWN: Outcome = {
  kind: "crashed",
  detail: "The worker that ran this turn was shut down, so its agent was stopped.",
};
const LOST: Outcome = { kind: "crashed", detail: "The runner lost its lease on this turn." };

async function saveWhileRunning(saves: Saves, over: AbortSignal, onError: (error: unknown) => void) {
  let savedAt = Date.now();
  for (await pause(WATCH_HEAD_MS, over); !over.aborted; await pause(WATCH_HEAD_MS, over)) {
    const isDue = Date.now() - savedAt >= SAVE_EVERY_MS;
    if (isDue) savedAt = Date.now();
    await (isDue ? saves.save() : saves.saveIfHeadMoved()).catch(async (error) => {
      if (!over.aborted) onError(error);
      await pause(5 * WATCH_HEAD_MS, over);
    });
  }
}

/** Takes one run from its claim to its close, and gives the last outcome that it reported. Never throws. */
export async function executeRun(
  context: RunnerContext,
  assignment: Assignment,
  shutdown: AbortSignal,
): Promise<Outcome | null> {
  const { server, repeat } = context;
  const { lease } = assignment;
  const log = context.logger.child({ ...lease, task: assignment.task.code });
  const harness = HARNESS_ADAPTERS[assignment.agent.harness];

  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (outcome: Outcome) => interruption.abort(outcome);
  const onShutdown = () => interrupt(SHUT_DOWN);
  const onError = (err: unknown) =>
    isLazyError(err, "stale_lease") ? interrupt(LOST) : log.warn({ err }, "Could not save or report");
  if (shutdown.aborted) onShutdown();
  shutdown.addEventListener("abort", onShutdown);

  const meter = createMeter();
  const releaseLease = keepLease(server, assignment, {
    usage: meter.total,
    onStop: () => interrupt({ kind: "stopped" }),
    onLost: () => interrupt(LOST),
  });
  const transcript = createTranscript(
    (from, events) => repeat(() => server.append({ lease, from, events })),
    onError,
  );

  let saves: Saves | undefined;
  const gateway = createGateway([
    ...modelRoutes(assignment.model, { meter, onFailure: interrupt }),
    mcpRoute(context, assignment.turn_token, async () => saves?.saveIfHeadMoved().catch(onError)),
  ]);

  const relayed = new WeakSet<object>();

  async function runStep(worktree: Worktree, saves: Saves, step: Step): Promise<Outcome> {
    const over = new AbortController();
    let outcome: Outcome;
    try {
      const conversationId = await saves.beforeStep(step);
      void saveWhileRunning(saves, over.signal, onError);
      const sandbox = await worktree.box.sandbox();
      if (!relayed.has(sandbox)) await sandbox.relay(GATEWAY_PORT, gateway.serve);
      relayed.add(sandbox);
      const hooks = { emit: transcript.add, onAnswer: saves.noteAnswer, onProgress() {} };
      outcome = await runAgent(worktree, {
        assignment,
        step,
        conversationId,
        harness,
        env: {},
        killAgent: () => sandbox.killAll(),
        signal,
        ...hooks,
      });
    } catch (error) {
      outcome = outcomeOf(error, "The agent could not run to its end.");
    }
    over.abort();
    gateway.hangUp();
    try {
      await saves.afterStep(outcome.kind === "completed");
    } catch (error) {
      if (isLazyError(error, "stale_lease")) throw error;
      if (outcome.kind === "completed") return outcomeOf(error, "The agent's work could not be saved.");
      transcript.notice("error", `The agent's last work could not be saved. ${messageOf(error)}`);
    }
    return outcome;
  }

  async function runSteps(): Promise<Outcome | null> {
    let outcome: Outcome = { kind: "completed", report: "" };
    let worktree: Worktree | undefined;
    try {
      const programs = harness.mounts(context.programs);
      const warn = (text: string) => transcript.notice("warning", text);
      worktree = await prepareWorktree(context, assignment, { programs, signal, warn });
    } catch (error) {
      outcome = outcomeOf(error, "The worktree could not be prepared.");
    }
    if (signal.aborted) outcome = signal.reason;

    try {
      saves = worktree && createSaves(worktree, assignment, harness, transcript);
      for (let index = 0; ; ) {
        await transcript.flush();
        const report = { lease, step: index, outcome, usage: meter.total() };
        const answer = await repeat(() => server.next(report));
        if (answer.kind !== "step") return outcome;
        index = answer.step.index;
        if (worktree && saves) outcome = await runStep(worktree, saves, answer.step);
      }
    } catch (err) {
      log.warn({ err }, "Gave the run up; sending what was not saved as a rescue");
      if (worktree) await rescueUnsaved(worktree);
      return null;
    } finally {
      await worktree?.close();
    }
  }

  log.info({ harness: assignment.agent.harness }, "Run claimed");
  try {
    const outcome = await context.lanes(worktreeFolder(context.dir, assignment), runSteps);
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
    shutdown.removeEventListener("abort", onShutdown);
  }
}
