import type { Instructions } from "@lazy/core/prompts/lazy-md";
import { runHook } from "../environment/run-hook";
import { createServices, type Services } from "../environment/services";
import { setUp } from "../environment/setup";
import type { Shell } from "../environment/shell";
import { prepareTools, toolMounts } from "../environment/tools";
import { refuseWithoutKey } from "../harnesses/model-access";
import { prepareLfs } from "../lfs/prepare-lfs";
import { identityEnvironment } from "../worktree/git";
import { savedFacts } from "../worktree/inspect";
import { readInstructions } from "../worktree/instructions";
import { prepareWorktree } from "../worktree/prepare";
import type { Worktree } from "../worktree/worktree";
import { checkImage } from "./check-image";
import { Failure } from "./outcomes";
import type { Run } from "./run";
import { createSaves, type Saves } from "./saves";

/** A turn that is ready for its agent. */
export type OpenTurn = {
  worktree: Worktree;
  saves: Saves;
  shell: Shell;
  instructions: Instructions;
  /** What is wrong with the project's environment, where the agent starts all the same. */
  problems: string[];
  /** What the agent should know of its tools and its worktree. */
  briefing: string[];
  close(): Promise<void>;
};

/**
 * A question can be answered without the environment. And the task's own work may be what broke it, which
 * only its agent can mend.
 */
async function goesOnWhenBroken({ assignment }: Run, { git, targetTip }: Worktree): Promise<boolean> {
  const { turn, branch, loose } = assignment;
  if (turn.read_only) return true;
  return loose !== null || !targetTip || !(await git.isAncestor(branch.head, targetTip));
}

/** Step 0: the worktree, then `setup`, the services, `pre_turn` and LAZY.md, each of which may need the last. */
export async function openTurn(run: Run): Promise<OpenTurn> {
  const { context, assignment, transcript, mask, signal, outlets } = run;
  const { automation, turn, task } = assignment;
  const warn = (text: string) => transcript.notice("warning", text);
  refuseWithoutKey(assignment.model);
  await checkImage(context, assignment.sandbox, warn);
  const fittings = {
    programs: [
      ...(context.driver.runsHostPrograms ? run.harness.mounts(context.programs) : []),
      ...(await toolMounts(run)),
    ],
    settings: assignment.sandbox,
    hosts: Object.keys(automation.services),
  };
  const { commit } = assignment.check ?? assignment.preview ?? {};
  const job = { ...assignment, author: turn.author };
  const prepared = await prepareWorktree(context, job, { fittings, commit, signal, warn });
  let { worktree } = prepared;
  let services: Services | undefined;
  const close = async () => {
    await services?.stop();
    await worktree.close();
  };

  const problems: string[] = [];
  async function weigh(problem: string | null): Promise<void> {
    signal.throwIfAborted();
    if (!problem) return;
    if (!(await goesOnWhenBroken(run, worktree))) throw new Failure("environment", problem);
    problems.push(problem);
    warn(`The agent starts although ${problem}`);
  }

  try {
    const lfs = await prepareLfs(worktree);
    const tools = await prepareTools(run, worktree);
    // A task may not need the missing part, so it goes on.
    for (const missing of [...prepared.missing, ...lfs.missing, ...(tools.problem ? [tools.problem] : [])]) {
      problems.push(missing);
      warn(missing);
    }
    const env = {
      ...tools.env,
      ...lfs.env,
      ...Object.fromEntries(assignment.variables.map(({ name, value }) => [name, value])),
      ...outlets.variables,
      ...identityEnvironment(turn.author),
      LAZY_TASK: task.code,
      LAZY_TURN: String(turn.sequence),
    };
    const shell = { sandbox: () => outlets.open(worktree.box), env, transcript, mask, signal };
    const frozen = turn.read_only ? await savedFacts(worktree) : null;
    if (automation.setup) await weigh(await setUp(worktree, shell, automation.setup));
    if (turn.read_only) worktree = await worktree.reopenReadOnly();
    services = createServices(shell);
    await weigh(await services.start(automation.services));
    if (automation.pre_turn && !turn.read_only)
      await weigh(await runHook(shell, "pre_turn", automation.pre_turn));
    const instructions = await readInstructions(worktree.box);
    const briefing = [...tools.briefing, ...prepared.briefing];
    const saves = createSaves(run, worktree, frozen);
    return { worktree, saves, shell, instructions, problems, briefing, close };
  } catch (error) {
    await close();
    throw error;
  }
}
