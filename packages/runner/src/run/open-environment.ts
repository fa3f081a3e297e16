import { removeSandboxFolder } from "@lazy/sandbox/folders";
import type { Mount } from "@lazy/sandbox/sandbox";
import { type Installed, install } from "../environment/install";
import { createServices } from "../environment/services";
import { setUp } from "../environment/setup";
import type { Shell } from "../environment/shell";
import { prepareTools, type Tools, toolMounts } from "../environment/tools";
import { prepareLfs } from "../lfs/prepare-lfs";
import { worktreeFolder } from "../worktree/folder";
import { identityEnvironment } from "../worktree/git";
import { prepareWorktree } from "../worktree/prepare";
import type { Worktree } from "../worktree/worktree";
import { checkImage } from "./check-image";
import type { Run } from "./run";
import { limitDisk } from "./run-disk";

/** A run's worktree and sandbox. Its stages are to be run in this order, and each says what went wrong. */
export type Environment = {
  worktree: Worktree;
  shell: Shell;
  /** What the worktree lacks, each with its cause and the next step. */
  missing: string[];
  /** What an agent should know of its tools and its worktree. */
  briefing: string[];
  installTools(): Promise<string | null>;
  install(): Promise<Installed>;
  setUp(): Promise<string | null>;
  startServices(): Promise<string | null>;
  stopServices(): Promise<void>;
  close(): Promise<void>;
};

function namingVariables({ assignment }: Run): Record<string, string> {
  return assignment.kind === "turn"
    ? { LAZY_TASK: assignment.task.code, LAZY_TURN: String(assignment.turn.sequence) }
    : { LAZY_TASK: assignment.task_code, LAZY_TURN: "0" };
}

/** Checks out the worktree of a run of any kind. `programs` are its agent's. */
export async function openEnvironment(run: Run, programs: Mount[] = []): Promise<Environment> {
  const { context, assignment, job, transcript, mask, signal, network } = run;
  const { automation } = assignment;
  const warn = (text: string) => transcript.notice("warning", text);
  await checkImage(context, assignment.sandbox, warn);
  const sandboxExtras = {
    programs: [...programs, ...(await toolMounts(run))],
    settings: assignment.sandbox,
    hosts: Object.keys(automation.services),
  };
  const commit = assignment.kind === "turn" ? undefined : assignment.commit;
  // An earlier attempt may have left half of its work here.
  if (job.task.id === assignment.lease.run_id) await removeSandboxFolder(worktreeFolder(context.dir, job));
  const prepared = await prepareWorktree(context, job, { sandboxExtras, commit, signal, warn });
  const finishCheckout = async () => {
    const lfs = await prepareLfs(prepared.worktree);
    await limitDisk(run, prepared.worktree);
    return lfs;
  };
  const lfs = await finishCheckout().catch(async (error: unknown) => {
    await prepared.worktree.close();
    throw error;
  });
  const env = {
    ...Object.fromEntries(assignment.variables.map(({ name, value }) => [name, value])),
    ...network.variables,
    ...identityEnvironment(job.author),
    ...namingVariables(run),
  };
  const shell: Shell = {
    sandbox: () => network.open(environment.worktree.box),
    env,
    transcript,
    mask,
    signal,
  };
  const services = createServices(shell);
  let tools: Promise<Tools> | undefined;
  const ensureTools = () => (tools ??= prepareTools(run, environment.worktree));
  let installed: Installed | undefined;

  const environment: Environment = {
    worktree: prepared.worktree,
    shell,
    missing: [...prepared.missing, ...lfs.missing],
    briefing: prepared.briefing,
    async installTools() {
      const { env: toolsEnv, briefing, problem } = await ensureTools();
      shell.env = { ...toolsEnv, ...env };
      environment.briefing = [...briefing, ...prepared.briefing];
      return problem;
    },
    async install() {
      installed = await install(run, environment.worktree, await ensureTools());
      environment.briefing.push(...installed.briefing);
      return installed;
    },
    setUp: async () => automation.setup && setUp(environment.worktree, shell, automation.setup),
    startServices: () => services.start(automation.services),
    stopServices: services.stop,
    async close() {
      await services.stop();
      await environment.worktree.close().finally(() => installed?.release());
    },
  };
  return environment;
}
