import type { TrialAssignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { MOST_WARNINGS, type StageName, type StageReport } from "@lazy/core/runner/trial";
import { watchDirtyFiles } from "../environment/dirty-files";
import { runHook } from "../environment/run-hook";
import { sendResult } from "./agentless";
import { type Environment, openEnvironment } from "./open-environment";
import { Failure, outcomeOf } from "./outcomes";
import type { Run } from "./run";

type Trial = Run<TrialAssignment>;
type Found = { problem?: string | null; warnings?: string[] };

/** Runs a stage, or with no `work` skips it. Throws if it fails. */
type RunStage = (name: StageName, work: (() => Promise<Found>) | null) => Promise<void>;

function stageRunner({ context, assignment, transcript, mask, network, signal }: Trial): RunStage {
  const { lease } = assignment;
  async function report(name: StageName, state: StageReport["state"], found: Found = {}): Promise<void> {
    await transcript.flush();
    signal.throwIfAborted();
    const said = mask.deep({
      problem: found.problem ?? null,
      warnings: (found.warnings ?? []).slice(0, MOST_WARNINGS),
    });
    await context.repeat(() => context.server.stage({ lease, name, state, ...said }));
  }

  return async (name, work) => {
    if (!work) return report(name, "skipped");
    await report(name, "running");
    const refusedBefore = network.traffic().refused_hosts.length;
    const { problem, warnings = [] } = await work();
    const refused = network.traffic().refused_hosts.slice(refusedBefore);
    const ofHosts = `Connections to ${refused.join(", ")} were refused. Add those that the project needs to sandbox.allow_hosts.`;
    await report(name, problem ? "failed" : "passed", {
      problem,
      warnings: refused.length ? [ofHosts, ...warnings] : warnings,
    });
    if (problem) throw new Failure("environment", `The trial failed at its ${name} stage.`);
  };
}

/** A failed command's first line says how it ended. The rest quotes output that a trial has shown already. */
function withNextStep(problem: string | null): string | null {
  if (!problem) return null;
  const [how = ""] = problem.split("\n", 1);
  return how.endsWith("code 127.")
    ? `${how} A program was not found: name it in automation.tools, or correct the command.`
    : `${how} Its output may say why. Correct that or the command, then try again.`;
}

async function tryInstall(environment: Environment): Promise<Found> {
  const { failure, warnings } = await environment.install();
  if (!failure?.advice) return { problem: failure?.what, warnings };
  return { problem: `${withNextStep(failure.what)} ${failure.advice}`, warnings };
}

async function tryServices({ assignment: { mcp_servers } }: Trial, environment: Environment): Promise<Found> {
  const problem = await environment.startServices();
  if (problem || mcp_servers.length === 0) return { problem };
  const { tryServers } = await import("../mcp/start-servers");
  return { problem: await tryServers(mcp_servers, environment.shell) };
}

async function runStages(run: Trial): Promise<void> {
  const { automation, check, mcp_servers } = run.assignment;
  const stage = stageRunner(run);
  let opening: Promise<Environment> | undefined;
  const open = () => (opening ??= openEnvironment(run));
  try {
    await stage("checkout", async () => ({ warnings: (await open()).missing }));
    const environment = await open();
    await stage("tools", async () => ({ problem: await environment.installTools() }));
    await stage("install", automation.install && (() => tryInstall(environment)));
    const dirtiedBy = await watchDirtyFiles(environment.worktree);
    const command = (name: string, execute: () => Promise<string | null>) => async () => ({
      problem: withNextStep(await execute()),
      warnings: await dirtiedBy(name),
    });
    await stage("setup", automation.setup && command("setup", environment.setUp));
    const hasServices = Object.keys(automation.services).length + mcp_servers.length > 0;
    await stage("services", hasServices ? () => tryServices(run, environment) : null);
    await stage(
      "check",
      check && command("accept_check", () => runHook(environment.shell, "accept_check", check)),
    );
  } finally {
    await opening?.then(
      ({ close }) => close(),
      () => {},
    );
  }
}

/** Runs the project's tools, install, setup, services and check in a fresh worktree, and reports each as a stage. */
export async function runTrial(run: Trial): Promise<Outcome> {
  const outcome = await runStages(run).then(
    (): Outcome => ({ kind: "completed", report: "" }),
    (error) => outcomeOf(error, "The trial could not be run."),
  );
  return sendResult(run, outcome);
}
