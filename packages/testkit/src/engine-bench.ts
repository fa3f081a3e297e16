import { join } from "node:path";
import { acceptTask } from "@lazy/engine/features/accept/accept-task";
import { awaitAccept } from "@lazy/engine/features/accept/await-accept";
import { landAccept } from "@lazy/engine/features/landing/land-accept";
import { resumeTask } from "@lazy/engine/features/tasks/continue-task";
import { createTask } from "@lazy/engine/features/tasks/create-task";
import { startTask } from "@lazy/engine/features/tasks/start-task";
import { resolveCaller } from "@lazy/engine/kernel/access/resolve-caller";
import { repoOf } from "@lazy/engine/kernel/places";
import { claimRun } from "@lazy/engine/runs/claim-run";
import { reportResult } from "@lazy/engine/runs/report-result";
import { saveWork } from "@lazy/engine/runs/save-work";
import { nextStep } from "@lazy/engine/runs/steps/next-step";
import type { TaskName } from "./hand-runner";
import { newClaim } from "./hand-runner";
import { commitFiles, type Files, git } from "./repositories";
import type { TestServer } from "./test-server";

/** What an agent does in a worktree that is at its task's head. */
export type Work = (worktree: { folder: string; targetHead: string; token: string }) => Promise<unknown>;

export const committing =
  (files: Files): Work =>
  ({ folder }) =>
    commitFiles(folder, files);

/**
 * Plays the operator and the runner by calling the engine, for tests that need many turns and no HTTP.
 * Its worktrees are linked to the server's repositories, so nothing has to be pushed.
 */
export async function engineBench({ engine, token, scratch }: TestServer) {
  const person = await resolveCaller(engine, { kind: "token", secret: token });
  const worktrees = new Set<string>();
  const done = { kind: "completed", report: "Done." } as const;

  /** The next turn, if one is queued. Every `accept_check` ahead of it passes. */
  async function claim() {
    const run = await claimRun(engine, { kind: "runner", connector: null }, newClaim());
    if (run?.kind !== "check") return run;
    await reportResult(engine, { lease: run.lease, outcome: { ...done, report: "" } });
    return claim();
  }

  /** Does the turn that is queued. Gives its first prompt. */
  async function turn(work: Work): Promise<string> {
    const run = await claim();
    if (!run) throw new Error("No turn is queued.");
    const { lease, project, branch } = run;
    const report = (step: number) =>
      nextStep(engine, { lease, step, outcome: done, usage: [], refused_hosts: [] });
    const opening = await report(0);

    const folder = join(scratch, `linked-${project.id}`);
    if (worktrees.has(folder)) await git(folder, "reset", "-q", "--hard", branch.head);
    else await git(repoOf(engine, project.id), "worktree", "add", "-q", "--detach", folder, branch.head);
    worktrees.add(folder);
    await work({ folder, targetHead: branch.target_head, token: run.turn_token });
    const head = await git(folder, "rev-parse", "HEAD");
    await saveWork(engine, { lease, serial: 1, worktree: { head, loose: null }, heard_step: 1 });
    for (let step = 1; (await report(step)).kind !== "closed"; step++);
    return opening.kind === "step" ? opening.step.prompt : "";
  }

  async function create(project: string, fields: object = {}): Promise<TaskName> {
    const input = { project, goal: "Do the work", prompt: "", type: "task", tags: [], ...fields };
    return { project, task: (await createTask(engine, person, input)).task_id };
  }

  return {
    person,
    claim,
    turn,
    create,

    /** A new task after its first turn. */
    async start(project: string, work: Work, fields: object = {}): Promise<TaskName> {
      const name = await create(project, fields);
      await startTask(engine, person, name);
      await turn(work);
      return name;
    },

    async resume(name: TaskName, work: Work): Promise<void> {
      await resumeTask(engine, person, name);
      await turn(work);
    },

    /** Does the control worker's part too. A refusal is thrown. */
    async accept(name: TaskName, more: { message?: string } = {}) {
      const { id } = await acceptTask(engine, person, { ...name, ...more });
      while ((await landAccept(engine, id)) !== "done") await claim();
      return awaitAccept(engine, person, { ...name, accept_id: id, timeout_ms: 0 });
    },
  };
}
