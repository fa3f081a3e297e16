import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TaskView } from "@lazy/core/tasks/views";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import { repoOf } from "@lazy/engine/kernel/places";
import { findPrograms } from "@lazy/runner/find-programs";
import { type RunnerOptions, startRunner } from "@lazy/runner/runner";
import { connectServer } from "@lazy/worker/connect-server";
import { pino } from "pino";
import { commandAgent, type Files, git } from "./repositories";
import type { TestServer } from "./test-server";

export type TestRunner = { dir: string; stop(fault?: unknown): Promise<void> };

/**
 * The real runner, in this process and with its own folder. A timer stands in for the queue's notifications.
 */
export function startTestRunner(server: TestServer, options: Partial<RunnerOptions> = {}): TestRunner {
  const dir = options.dir ?? join(server.scratch, `runner-${randomUUID()}`);
  const runner = startRunner({
    server: connectServer(server.url, server.runnerToken),
    serverUrl: server.url,
    token: server.runnerToken,
    slots: 4,
    logger: pino({ level: process.env.LAZY_LOG_LEVEL ?? "silent" }),
    programs: findPrograms(import.meta.url),
    ...options,
    dir,
  });
  // Notifying regardless would cost a whole claim ten times a second.
  const notifyIfQueued = async () => {
    const queued = await server.engine.db.$queryRaw<
      unknown[]
    >`SELECT 1 FROM "Outbox" WHERE job = 'run.notify' LIMIT 1`;
    if (queued.length) runner.notify();
  };
  const timer = setInterval(() => notifyIfQueued().catch(runner.notify), 100);
  return {
    dir,
    stop(fault) {
      clearInterval(timer);
      return runner.stop(fault);
    },
  };
}

/** Selects an agent whose work step runs the first shell script in turn 1, the second in turn 2, and so on. */
export function shellAgent(...turns: string[]): Files {
  const cases = turns.map((script, at) => `${at + 1}.work) ${script}\n;;`).join("\n");
  return { "lazy.toml": commandAgent("sh", "-ec", `case $LAZY_TURN.$LAZY_STEP in\n${cases}\nesac`) };
}

/** Selects an agent that runs the script named `<turn>.<step>` or `<task>.<step>`. `settings` is more of lazy.toml. */
export function stepsAgent(scripts: Record<string, string>, settings = ""): Files {
  const cases = Object.entries(scripts).map(([name, script]) => `*" "${name}" "*) ${script}\n;;`);
  const program = `case " $LAZY_TURN.$LAZY_STEP $LAZY_TASK.$LAZY_STEP " in\n${cases.join("\n")}\nesac`;
  return { "lazy.toml": `${commandAgent("sh", "-ec", program)}\n${settings}\n` };
}

/** A shell command that calls one of Lazy's tools and prints the result. `input` may hold no single quote. */
export function toolCall(name: string, input: object = {}): string {
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: input },
  });
  const post = `fetch(process.env.LAZY_MCP_URL, { method: "POST", body: process.argv[1] })`;
  return `node -e '${post}.then((r) => r.json()).then((r) => console.log(JSON.stringify(r.result)))' '${body}'`;
}

export type TestTask = {
  id: string;
  ref: { project: string; task: string };
  show(): Promise<TaskView>;
  /** Waits for the turn to end, and gives the task with that turn. */
  settled(): Promise<TaskView & { turn: TaskView["turns"][number] }>;
  unblock(feedback?: string): ReturnType<TestTask["settled"]>;
  ask(question?: string): ReturnType<TestTask["settled"]>;
  events(): Promise<TranscriptEvent[]>;
  /** What Lazy itself said in the transcript. */
  notices(): Promise<string[]>;
  /** All that a `command` agent and the project's own commands have printed. */
  printed(): Promise<string>;
  /** Runs git in the server's repository. */
  git(...args: string[]): Promise<string>;
  /** Its worktree on the host, in the runner with this folder. */
  worktree(dir: string): string;
};

export async function startTask(
  { api, engine }: TestServer,
  project: string,
  input: {
    goal?: string;
    prompt?: string;
    model?: string;
    code?: string;
    type?: string;
    parent?: string;
    plan?: boolean;
    attachments?: string[];
  } = {},
): Promise<TestTask> {
  const { id } = await api.tasks.create.mutate({ project, goal: "Do the work", ...input });
  const { projectId } = await engine.db.task.findUniqueOrThrow({ where: { id } });
  const ref = { project, task: id };
  await api.tasks.start.mutate(ref);
  const show = () => api.tasks.show.query(ref);
  const events = async () =>
    (await api.tasks.transcript.query({ ...ref, limit: 1000 })).map(({ event }) => event);
  const settled = async () => {
    while ((await api.tasks.wait.query({ project, tasks: [id], timeout_ms: 20_000 })).timed_out);
    const task = await show();
    return { ...task, turn: task.turns[task.turns.length - 1] };
  };
  return {
    id,
    ref,
    show,
    settled,
    events,
    unblock: (feedback = "Go on") => api.tasks.unblock.mutate({ ...ref, feedback }).then(settled),
    ask: (question = "Why?") => api.tasks.ask.mutate({ ...ref, question }).then(settled),
    notices: async () => (await events()).flatMap((event) => (event.type === "notice" ? [event.text] : [])),
    printed: async () =>
      (await events()).map((event) => (event.type === "output" ? event.text : "")).join(""),
    git: (...args) => git(repoOf(engine, projectId), ...args),
    worktree: (dir) => join(dir, "worktrees", projectId, id, "work"),
  };
}

/** A long `sleep` that a test can find among the host's processes. */
export function markedSleep(): { command: string; isRunning(): boolean } {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const matches = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, isRunning: () => readdirSync("/proc").some(matches) };
}
