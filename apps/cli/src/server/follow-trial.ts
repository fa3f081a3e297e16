import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isLive, outputOf, type Stage, type TrialOutput, type TrialView } from "@lazy/core/runner/trial";
import { harmless } from "@lazy/core/text/harmless";
import { failureOf } from "../failure";
import { paint, printLines, printNote } from "../output/print";
import { trialPrinter } from "../output/trial";
import type { Session } from "../session";
import { retryWhileDown } from "./retry-while-down";

/** A command that prints without pause would otherwise use up the caller's rate limit. */
export const PAUSE_MS = 200;
/** A shorter wait for a worker is not reported. */
export const SHORT_WAIT_MS = 1500;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export type EndedTrial = Omit<TrialView, "stages"> & { stages: (Stage & { output: string })[] };

/**
 * Starts a trial and, without `--json`, prints it as it runs.
 * Ctrl-C stops the trial, and a second Ctrl-C exits at once.
 */
export async function runTrial(session: Session, project: string, toml?: string): Promise<EndedTrial> {
  const { trials } = session.api;
  const input = { project, toml, idempotency_key: randomUUID() };
  const { id } = await retryWhileDown(() => trials.start.mutate(input));
  const stop = () => {
    release();
    trials.stop.mutate({ project, id }).catch((error) => printNote(failureOf(error).message));
  };
  function release(): void {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  for (const signal of SIGNALS) process.on(signal, stop);
  return follow(session, project, id).finally(release);
}

async function follow({ api, json }: Session, project: string, id: string): Promise<EndedTrial> {
  let shown = { attempt: 0, print: trialPrinter(), output: [] as TrialOutput[] };
  let noted = "";
  for (let cursor: string | undefined, timeout_ms: number | undefined; ; ) {
    const read = () =>
      api.trials.read.query({ project, id, cursor, timeout_ms }, { context: { quiet: true } });
    const reading = await retryWhileDown(read);
    if (!reading) throw new Error("The trial is gone.");
    const { trial, output, has_more } = reading;
    const { summary } = trial;
    const isNewWait = trial.state === "queued" && summary !== noted;
    if (isNewWait && cursor === reading.cursor) {
      printNote(summary);
      noted = summary;
    }
    timeout_ms = isNewWait ? SHORT_WAIT_MS : undefined;
    cursor = reading.cursor;
    if (trial.attempt !== shown.attempt) {
      shown = { attempt: trial.attempt, print: trialPrinter(), output: [] };
      const again = trial.attempt > 1 ? " afresh" : "";
      if (!json) printLines([harmless(`Trying ${trial.branch} at ${trial.commit.slice(0, 7)}${again}.`)]);
    }
    shown.output.push(...output);
    if (!json) shown.print(trial, output, has_more);
    if (has_more) continue;
    if (isLive(trial)) {
      await sleep(PAUSE_MS);
      continue;
    }
    if (!json) printLines(["", paint(trial.state === "passed" ? "green" : "red", harmless(summary))]);
    const stages = trial.stages.map((stage) => ({ ...stage, output: outputOf(shown.output, stage.name) }));
    return { ...trial, stages };
  }
}
