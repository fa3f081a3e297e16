import type { Assignment } from "@lazy/core/runner/assignment";
import type { Outcome, RunnerServer } from "@lazy/core/runner/protocol";
import type { Harness } from "@lazy/core/settings/agents";
import type { RunnerOptions } from "@lazy/runner/runner";
import type { Script } from "@lazy/sample/scripted-model";
import { connectServer } from "@lazy/worker/connect-server";
import { type ModelServer, startModelServer } from "./model-server";
import { createProject } from "./projects";
import { commandAgent, type Files } from "./repositories";
import { startTask, startTestRunner, type TestRunner, type TestTask } from "./test-runner";
import { startTestServer, type TestServer } from "./test-server";

export const BENCH_KEY = "sk-test-bench-0123456789";

/** What the next run is like. A test may change it between turns. */
export type Case = {
  agent: Partial<Assignment["agent"]> & { harness: Harness };
  script: Script;
  model?: Partial<Assignment["model"]>;
  isTrusted?: boolean;
  isReadOnly?: boolean;
  /** In place of the engine's. */
  systemPrompt?: string;
};

export type AgentBench = {
  server: TestServer;
  model: ModelServer;
  runner: TestRunner;
  now: Case;
  /** How each of the agent's steps ended, since `start`. */
  outcomes: Outcome[];
  start(next: Case, task?: { files?: Files; prompt?: string }): Promise<TestTask>;
  /** Replaces the runner by one with an empty folder. */
  changeRunner(options?: Partial<RunnerOptions>): Promise<void>;
  close(): Promise<void>;
};

/** A real server, runner and agent against the scripted model. The test decides what the runner is assigned. */
export async function startAgentBench(): Promise<AgentBench> {
  const server = await startTestServer();
  const model = await startModelServer({ key: BENCH_KEY, script: (...args) => bench.now.script(...args) });
  const real = connectServer(server.url, server.runnerToken);
  const steered: RunnerServer = {
    ...real,
    async claim(input) {
      const given = await real.claim(input);
      if (!given) return null;
      const { agent, isTrusted = false, isReadOnly = false } = bench.now;
      const kind = agent.harness === "codex" ? "openai" : "anthropic";
      const access = { kind, endpoint: model.url, pinned_address: null, key: BENCH_KEY, ...bench.now.model };
      return {
        ...given,
        agent: { ...given.agent, command: ["opencode", "acp"], ...agent },
        model: access as Assignment["model"],
        turn: { ...given.turn, read_only: isReadOnly },
        sandbox: { ...given.sandbox, allow_hosts: [], trust_repo_agent_config: isTrusted },
      };
    },
    async next(input) {
      if (input.step > 0 || input.outcome.kind !== "completed") bench.outcomes.push(input.outcome);
      const answer = await real.next(input);
      if (answer.kind !== "step") return answer;
      const { step } = answer;
      return { ...answer, step: { ...step, system_prompt: bench.now.systemPrompt ?? step.system_prompt } };
    },
  };
  const bench: AgentBench = {
    server,
    model,
    runner: startTestRunner(server, { server: steered }),
    now: { agent: { harness: "command" }, script: () => ({}) },
    outcomes: [],
    async start(next, { files, prompt = "The first words" } = {}) {
      bench.now = next;
      for (const list of [bench.outcomes, model.requests, model.conversations]) list.length = 0;
      const settings = `${commandAgent("true")}\n[daemon]\nauto_resume = false\n`;
      const { project } = await createProject(server, { "lazy.toml": settings, ...files });
      return startTask(server, project, { prompt });
    },
    async changeRunner(options) {
      await bench.runner.stop();
      bench.runner = startTestRunner(server, { server: steered, ...options });
    },
    async close() {
      await bench.runner.stop();
      await Promise.all([model.close(), server.close()]);
    },
  };
  return bench;
}
