import { chmod, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Outcome } from "@lazy/core/runner/protocol";
import { WORKSPACE } from "../box";
import type { Shell } from "../environment/shell";
import { MCP_URL } from "../gateway/mcp-route";
import type { HarnessAdapter, StepInput } from "../harnesses/harness";
import { serversVariable } from "../harnesses/mcp-servers";
import { loginOf } from "../harnesses/model-access";
import { pause } from "../repeat";
import { identityEnvironment } from "../worktree/git";
import { HANDOVER, type Worktree } from "../worktree/worktree";
import { ATTACHMENTS_DIR } from "./attachments";

export type AgentRun = Omit<StepInput, "systemPromptFile" | "box"> & {
  harness: HarnessAdapter;
  sandbox: Shell["sandbox"];
  /** Kills the agent. Its reason is the step's outcome. */
  signal: AbortSignal;
};

async function handOver({ handover }: Worktree, name: string, text: string): Promise<string> {
  await writeFile(join(handover, name), text);
  await chmod(join(handover, name), 0o644);
  return `${HANDOVER}/${name}`;
}

/** Runs the agent for one step. When this returns, nothing that it started is left. */
export async function runAgent(worktree: Worktree, run: AgentRun): Promise<Outcome> {
  const { box } = worktree;
  const { assignment, step, signal } = run;
  const stdinFile = await handOver(worktree, "prompt.md", step.prompt);
  const systemPromptFile = await handOver(worktree, "system-prompt.md", step.system_prompt);
  // First, because the harness writes down the gateway's address, which with no sandbox is chosen here.
  const sandbox = await run.sandbox();
  const agent = await run.harness.begin({ ...run, box, systemPromptFile });
  if ("kind" in agent) return agent;
  if (loginOf(assignment.model)) await run.direct.admit(assignment.agent.model ?? "unknown");
  if (signal.aborted) return signal.reason;

  const env = {
    ...run.env,
    ...identityEnvironment(assignment.turn.author),
    LAZY_TASK: assignment.task.code,
    LAZY_TURN: String(assignment.turn.sequence),
    LAZY_STEP: step.name,
    LAZY_SYSTEM_PROMPT_FILE: systemPromptFile,
    LAZY_ATTACHMENTS_DIR: ATTACHMENTS_DIR,
    LAZY_MCP_URL: MCP_URL,
    LAZY_MCP_SERVERS: serversVariable(assignment),
    ...agent.env,
  };
  const stdin = agent.stdin === undefined ? { stdinFile } : {};
  const { exit } = sandbox.run({ argv: agent.argv, cwd: WORKSPACE, env, ...stdin, realPipes: true }, agent);
  const exited = new AbortController();
  const kill = async () => {
    // More than once, because the first may arrive before the agent has started.
    while (!exited.signal.aborted) await box.killAll().then(() => pause(100, exited.signal));
  };
  let killing: Promise<void> | undefined;
  signal.addEventListener("abort", () => (killing ??= kill()), { signal: exited.signal });
  void agent.lingers?.then(() => (killing ??= kill()));
  try {
    const outcome = await agent.end(await exit);
    return signal.aborted && outcome.kind !== "completed" ? signal.reason : outcome;
  } catch (error) {
    if (signal.aborted) return signal.reason;
    throw error;
  } finally {
    exited.abort();
    await killing;
    await box.killAll();
  }
}
