import type { AgentProfile } from "@lazy/core/settings/agents";
import type { TaskView } from "@lazy/core/tasks/views";
import type { Script } from "@lazy/sample/scripted-model";
import type { Api } from "./api-client";
import { createProject } from "./projects";
import { commitFiles } from "./repositories";

const shell = (command: string) => ({ name: "Bash", input: { command } });
const lazy = (name: string, input = {}) => ({ name: `mcp__lazy__lazy_${name}`, input });
const CLEAN = { verdict: "clean", findings: [], security: "No risk.", data_integrity: "No risk." };

function callsFor(prompt: string) {
  if (prompt.includes("# Self-review")) return [lazy("review_verdict", CLEAN)];
  if (prompt.includes("## A question")) return [lazy("final")];
  if (prompt.includes("## A merge conflict")) return [shell("echo both > both.txt; git commit -qam Resolve")];
  return [shell("echo own >> both.txt; echo Birds >> CLAUDE.md; git commit -qam Work"), lazy("final")];
}

/** The model's part in `longConversation`. In the ask, it tries a tool that it may not use there. */
export const longConversationScript: Script = ({ prompt, results }) => {
  const call = callsFor(prompt)[results.length];
  return call ? { calls: [call] } : { text: "Done." };
};

/**
 * Takes one task through work, a self-review, an ask, a sync that conflicts, and feedback under a new check, which
 * is reviewed again. `beforeFeedback` may move it to another runner.
 */
export async function longConversation(
  server: { api: Api; scratch: string },
  agent: Partial<AgentProfile>,
  beforeFeedback?: () => Promise<void>,
): Promise<TaskView> {
  const { tasks, settings } = server.api;
  const files = { "lazy.toml": "", "LAZY.md": "Use make.\n", "CLAUDE.md": "Names:\n", "both.txt": "old\n" };
  const { project, origin } = await createProject(server, files);
  const profile = Object.entries(agent).map(([key, value]) => `agents.own.${key} = ${JSON.stringify(value)}`);
  const toml = ['agent.agent_id = "own"', "sandbox.allow_hosts = []", ...profile].join("\n");
  await settings.save.mutate({ project, toml });
  const ref = { project, task: (await tasks.create.mutate({ project, goal: "Work" })).code };
  const settle = async () => {
    while ((await tasks.wait.query({ project, tasks: [ref.task], timeout_ms: 20_000 })).timed_out);
  };

  await tasks.start.mutate(ref).then(settle);
  await tasks.ask.mutate({ ...ref, question: "Why?" }).then(settle);
  await commitFiles(origin, { "both.txt": "theirs\n" });
  await tasks.sync.mutate(ref).then(settle);
  await settings.save.mutate({ project, toml: `${toml}\nautomation.accept_check = "test -s both.txt"` });
  await beforeFeedback?.();
  await tasks.unblock.mutate({ ...ref, feedback: "Once more" }).then(settle);
  return tasks.show.query(ref);
}
