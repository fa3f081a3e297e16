import type { Instructions } from "@lazy/core/prompts/lazy-md";
import type { SnapshotUse } from "@lazy/core/snapshots/snapshot-use";
import { problemOf } from "../environment/install";
import { runHook } from "../environment/run-hook";
import type { Shell } from "../environment/shell";
import { refuseWithoutKey } from "../harnesses/model-access";
import { openServers } from "../mcp/open-servers";
import type { OpenServers } from "../mcp/start-servers";
import { savedFacts } from "../worktree/inspect";
import { readInstructions } from "../worktree/instructions";
import type { Worktree } from "../worktree/worktree";
import { type Attachments, createAttachments } from "./attachments";
import { environmentFailure } from "./environment-failure";
import { openEnvironment } from "./open-environment";
import type { TurnRun } from "./run";
import { createSaves, type Saves } from "./saves";

/** A turn that is ready for its agent. */
export type OpenTurn = {
  worktree: Worktree;
  saves: Saves;
  attachments: Attachments;
  shell: Shell;
  servers: OpenServers;
  instructions: Instructions;
  /** What is wrong with the project's environment, where the agent starts all the same. */
  problems: string[];
  /** What the agent should know of its tools and its worktree. */
  briefing: string[];
  close(): Promise<void>;
};

/**
 * Whether the agent starts in a broken environment. A question needs none. And the task's own work may have
 * broken it, which only its agent can mend.
 */
async function startsWhenBroken({ assignment }: TurnRun, { git, targetTip }: Worktree): Promise<boolean> {
  const { turn, branch, loose } = assignment;
  if (turn.read_only) return true;
  return loose !== null || !targetTip || !(await git.isAncestor(branch.head, targetTip));
}

/** Step 0: the worktree, then tools, `install`, `setup`, the services, `pre_turn`, LAZY.md and the MCP servers, each of which may need the last. */
export async function openTurn(run: TurnRun, onInstalled: (use?: SnapshotUse) => void): Promise<OpenTurn> {
  const { context, assignment, transcript, signal } = run;
  const { automation, turn } = assignment;
  refuseWithoutKey(assignment.model);
  const programs = context.driver.runsHostPrograms ? run.harness.mounts(context.programs) : [];
  const environment = await openEnvironment(run, programs);
  const { shell } = environment;
  let opening: Promise<OpenServers> | undefined;
  async function close(): Promise<void> {
    await (await opening?.catch(() => null))?.close();
    await environment.close();
  }

  const problems: string[] = [];
  async function checkProblem(problem: string | null): Promise<void> {
    signal.throwIfAborted();
    if (!problem) return;
    if (!(await startsWhenBroken(run, environment.worktree)))
      throw environmentFailure(run, problem, problems);
    problems.push(problem);
    transcript.notice("warning", `The agent starts although ${problem}`);
  }

  try {
    // A task may not need the missing part, so it goes on.
    for (const missing of [await environment.installTools(), ...environment.missing]) {
      if (!missing) continue;
      problems.push(missing);
      transcript.notice("warning", missing);
    }
    const frozen = turn.read_only ? await savedFacts(environment.worktree) : null;
    const installed = await environment.install();
    onInstalled(installed.use);
    await checkProblem(problemOf(installed));
    await checkProblem(await environment.setUp());
    if (turn.read_only && !turn.in_copy) environment.worktree = await environment.worktree.reopenReadOnly();
    await checkProblem(await environment.startServices());
    if (automation.pre_turn && !turn.read_only)
      await checkProblem(await runHook(shell, "pre_turn", automation.pre_turn));
    const { worktree } = environment;
    opening = openServers(run, shell, worktree.box);
    const [instructions, servers] = await Promise.all([readInstructions(worktree.box), opening]);
    const briefing = [...environment.briefing, ...servers.briefing];
    const saves = createSaves(run, worktree, frozen);
    const attachments = createAttachments(run, worktree);
    return { worktree, saves, attachments, shell, servers, instructions, problems, briefing, close };
  } catch (error) {
    await close();
    throw error;
  }
}
