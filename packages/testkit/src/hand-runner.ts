import { randomUUID } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { formatLease, LEASE_HEADER, leaseRefs } from "@lazy/core/runner/lease-refs";
import type { Claim, Next, Outcome, Step } from "@lazy/core/runner/protocol";
import { apiClient } from "./api-client";
import { mcpClient } from "./mcp-client";
import { commitFiles, type Files, git, writeFiles } from "./repositories";
import type { TestServer } from "./test-server";

export type TaskName = { project: string; task: string };

/** What a runner that has never been seen before sends to claim a run. */
export const newClaim = (): Claim => ({ runner_id: randomUUID(), claim_key: randomUUID() });

/** What a runner reports when its agent has reached neither a model nor a refused host. */
export const NO_TRAFFIC = { usage: [], refused_hosts: [] };

export type HandRun = Awaited<ReturnType<typeof claimByHand>>;

/**
 * Claims the next run and speaks the runner's protocol one call at a time, over real HTTP and git. For tests
 * of the server that must pause, repeat or abandon a run at an exact point.
 */
export async function claimByHand(server: TestServer) {
  const { runner } = apiClient(server.url, server.runnerToken);
  const claim = newClaim();
  const assignment = await runner.claim.mutate(claim);
  if (!assignment) throw new Error("No run is queued.");
  const { lease, branch, project } = assignment;
  const folder = await mkdtemp(join(server.scratch, "worktree-"));
  const headers = [`Authorization: Bearer ${server.runnerToken}`, `${LEASE_HEADER}: ${formatLease(lease)}`];
  const config = headers.flatMap((header) => ["--config", `http.extraHeader=${header}`]);
  await git(
    folder,
    "clone",
    "--quiet",
    ...config,
    "--branch",
    branch.name,
    server.url + project.git_path,
    ".",
  );

  let serial = 0;
  let step: Step | null = null;

  /** Pushes the worktree, and gives its facts. */
  async function push() {
    const head = await git(folder, "rev-parse", "HEAD");
    await git(folder, "add", "--all");
    const paths = (await git(folder, "diff", "--cached", "--name-only")).split("\n").filter(Boolean);
    const commit =
      paths.length &&
      (await git(folder, "commit-tree", "-p", head, "-m", "Loose", await git(folder, "write-tree")));
    await git(folder, "reset", "--quiet");
    const refs = leaseRefs(lease);
    await git(
      folder,
      "push",
      "--quiet",
      "--force",
      "origin",
      `${head}:${refs.head}`,
      ...(commit ? [`${commit}:${refs.loose}`] : []),
    );
    return { head, loose: commit ? { commit, paths, count: paths.length } : null };
  }

  /** A conversation has its `parts`, or else is one `archive`. */
  async function save({ heard = true, conversation = undefined } = {}) {
    const heard_step = heard ? (step?.index ?? null) : null;
    const sent = conversation && { base: null, parts: [conversation.archive], ...conversation };
    await runner.save.mutate({
      lease,
      serial: ++serial,
      worktree: await push(),
      heard_step,
      conversation: sent,
    });
  }

  /** Reports the step's outcome. Gives the next step, or null once the turn has closed. */
  async function next(outcome: Outcome = { kind: "completed", report: "Done." }, more: Partial<Next> = {}) {
    const answer = await runner.next.mutate({
      lease,
      step: step?.index ?? 0,
      outcome,
      ...NO_TRAFFIC,
      ...more,
    });
    if (answer.kind !== "step") return null;
    step = answer.step;
    return step;
  }

  async function callTool(name: string, input: object = {}, moreHeaders = {}) {
    const response = await fetch(`${server.url}/api/mcp`, {
      method: "POST",
      headers: { authorization: `Bearer ${assignment.turn_token}`, ...moreHeaders },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: input },
      }),
    });
    return { status: response.status, ...(await response.json()) };
  }

  /** Uploads a file as the gateway does for `lazy_attach`. Gives `{}`, or `{ error }`. */
  async function attach(
    path: string,
    content: string | Buffer,
    { caption = "A file", key = randomUUID() } = {},
  ) {
    const query = new URLSearchParams({ path, caption, bytes: String(Buffer.byteLength(content)) });
    const headers = { authorization: `Bearer ${assignment.turn_token}`, "idempotency-key": key };
    return (
      await fetch(`${server.url}/api/files?${query}`, { method: "PUT", headers, body: content })
    ).json();
  }

  return {
    ...assignment,
    runner,
    claim,
    folder,
    push,
    save,
    next,
    callTool,
    attach,
    tools: mcpClient(server.url, assignment.turn_token),
    /** Saves, and completes the step under way. */
    finish: (report = "Done.") => save().then(() => next({ kind: "completed", report })),
    git: (...args: string[]) => git(folder, ...args),
    write: (files: Files) => writeFiles(folder, files),
    commit: (files: Files, message?: string) => commitFiles(folder, files, message),
  };
}

/** Claims the next run, and takes it as far as the first step. */
export async function takeTurn(server: TestServer) {
  const run = await claimByHand(server);
  return { run, step: await run.next() };
}

/** Creates and starts a task, and takes its run as far as the first step. */
export async function startByHand(server: TestServer, project: string, fields = {}) {
  const { code } = await server.api.tasks.create.mutate({ project, goal: "Do the work", ...fields });
  const name: TaskName = { project, task: code };
  await server.api.tasks.start.mutate(name);
  return { name, ...(await takeTurn(server)) };
}

/** A task whose one turn has committed these files and ended. */
export async function finishedTask(
  server: TestServer,
  project: string,
  files: Files,
  fields = {},
): Promise<TaskName> {
  const { name, run } = await startByHand(server, project, fields);
  if (Object.keys(files).length) await run.commit(files);
  while (await run.finish());
  return name;
}
