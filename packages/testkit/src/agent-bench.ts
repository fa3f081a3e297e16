import type { Outcome, RunnerServer } from "@lazy/core/runner/protocol";
import { type AgentProfile, PROVIDERS } from "@lazy/core/settings/agents";
import type { RunnerOptions } from "@lazy/runner/runner";
import type { Script } from "@lazy/sample/scripted-model";
import { connectServer } from "@lazy/worker/connect-server";
import { type ModelServer, startModelServer } from "./model-server";
import { createProject } from "./projects";
import type { Files } from "./repositories";
import { startTask, startTestRunner, type TestRunner, type TestTask } from "./test-runner";
import { startTestServer, type TestServer } from "./test-server";
import { upload } from "./uploads";

export const BENCH_KEY = "sk-test-bench-0123456789";

export type Case = {
  /** An `acp` agent with no command is opencode. */
  agent: Partial<AgentProfile> & Pick<AgentProfile, "harness">;
  script: Script;
  isTrusted?: boolean;
  /** In place of the engine's, which is never this large. */
  systemPrompt?: string;
};

export type AgentBench = {
  server: TestServer;
  model: ModelServer;
  runner: TestRunner;
  now: Case;
  /** How each of the agent's steps ended, since `start`. */
  outcomes: Outcome[];
  start(
    next: Case,
    task?: { files?: Files; prompt?: string; plan?: boolean; attach?: Record<string, string | Buffer> },
  ): Promise<TestTask>;
  /** Sets up the last task's next turn. */
  change(next: Case): Promise<void>;
  /** Replaces the runner by one with an empty folder. */
  changeRunner(options?: Partial<RunnerOptions>): Promise<void>;
  close(): Promise<void>;
};

function settingsFor({ agent, isTrusted = false }: Case): string {
  const profile = { ...(agent.harness === "acp" && { command: ["opencode", "acp"] }), ...agent };
  return [
    'agent.agent_id = "tested"',
    "daemon.auto_resume = false",
    'review.mode = "off"',
    "sandbox.allow_hosts = []",
    `sandbox.trust_repo_agent_config = ${isTrusted}`,
    ...Object.entries(profile).map(([key, value]) => `agents.tested.${key} = ${JSON.stringify(value)}`),
  ].join("\n");
}

/** A real server, runner and agent, with a key for each provider that leads to the scripted model. */
export async function startAgentBench(): Promise<AgentBench> {
  const server = await startTestServer();
  const model = await startModelServer({ key: BENCH_KEY, script: (...args) => bench.now.script(...args) });
  for (const provider of PROVIDERS)
    await server.api.teams.setModelKey.mutate({
      team: "default",
      provider,
      key: BENCH_KEY,
      endpoint: model.url,
    });
  let project = "";
  const real = connectServer(server.url, server.runnerToken);
  const steered: RunnerServer = {
    ...real,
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
    async start(next, { files, prompt = "The first words", attach = {}, plan } = {}) {
      for (const list of [bench.outcomes, model.requests, model.conversations]) list.length = 0;
      ({ project } = await createProject(server, { "lazy.toml": "", ...files }));
      await bench.change(next);
      const attachments = [];
      for (const [name, content] of Object.entries(attach))
        attachments.push((await upload(server, project, name, content)).id);
      return startTask(server, project, { prompt, attachments, plan });
    },
    async change(next) {
      bench.now = next;
      await server.api.settings.save.mutate({ project, toml: settingsFor(next) });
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
