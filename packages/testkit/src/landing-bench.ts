import { runJob } from "@lazy/engine/jobs/run-job";
import type { Engine } from "@lazy/engine/kernel/engine";
import { repoOf } from "@lazy/engine/kernel/places";
import { claimRun } from "@lazy/engine/runs/claim-run";
import { reportResult } from "@lazy/engine/runs/report-result";
import { committing, engineBench } from "./engine-bench";
import { newClaim } from "./hand-runner";
import { createProject } from "./projects";
import { commandAgent, type Files, git } from "./repositories";
import type { TestServer } from "./test-server";

/**
 * The check of these projects, over the names of a commit's files. It fails on a `bad-*` unless there is a
 * `mend`, and on a `left-N` beside its `right-N`.
 */
export function passes(paths: string[]): boolean {
  const isBad = paths.some((path) => path.startsWith("bad-")) && !paths.includes("mend");
  return (
    !isBad && !paths.some((path) => path.startsWith("left-") && paths.includes(path.replace("left", "right")))
  );
}

/** Plays the control worker and the runner of a landing queue, step by step. The server must have neither. */
export async function landingBench(server: TestServer) {
  const { api, engine } = server;
  const { db } = engine;
  const bench = await engineBench(server);

  /** Parked tasks for one target: the origin's branch, or a parent's. Each adds a file with its code as the name. */
  return async function openQueue(codes: string[], { inParent = false, files = {} as Files } = {}) {
    const settings = `automation.accept_check = "check"\n${commandAgent("true")}`;
    const { project, origin } = await createProject(server, { "lazy.toml": settings, ...files });
    const { id: projectId } = await db.project.findFirstOrThrow({ where: { origin } });
    const repo = repoOf(engine, projectId);
    const named = (task: string) => ({ project, task });
    const add = (code: string, changes: Files = { [code]: `${code}\n` }) =>
      bench.start(project, committing(changes), { code, parent: inParent ? "parent" : undefined });
    if (inParent) await bench.start(project, committing({ parent: "p\n" }), { code: "parent" });
    for (const code of codes) await add(code);

    const pathsAt = async (commit: string, where = repo) =>
      (await git(where, "ls-tree", "--name-only", commit)).split("\n");
    const tip = async () =>
      inParent
        ? (await db.branch.findFirstOrThrow({ where: { projectId, task: { code: "parent" } } })).head
        : git(origin, "rev-parse", "main");
    const start = await tip();
    /** The files of each check that has ended, without those that the project began with. */
    const checked: string[][] = [];
    const ownPaths = new Set(await pathsAt(start));

    async function jobs() {
      const accepts = await db.accept.findMany({ where: { task: { projectId } }, select: { id: true } });
      const where = { job: "accept.land", subjectId: { in: accepts.map(({ id }) => id) } };
      return db.outbox.findMany({ where, orderBy: { dueAt: "asc" } });
    }

    /** Runs each job that the outbox has, due or not. */
    async function work(on: Engine = engine): Promise<void> {
      for (const { id, tries } of await jobs())
        await runJob(on, { name: "accept.land", outboxId: id, tries });
    }

    /** Begins the check that is queued, if there is one, and gives the way to end it. */
    async function beginCheck() {
      const run = await claimRun(engine, { kind: "runner", connector: null }, newClaim());
      if (run?.kind !== "check") return null;
      const paths = await pathsAt(run.commit);
      return async (isPassed = passes(paths)) => {
        const detail = "automation.accept_check exited with code 1.\n1 test failed";
        await reportResult(engine, {
          lease: run.lease,
          outcome: isPassed
            ? { kind: "completed", report: "" }
            : { kind: "failed", cause: "environment", detail },
        });
        checked.push(paths.filter((path) => !ownPaths.has(path)));
      };
    }

    async function check(): Promise<void> {
      for (let end = await beginCheck(); end; end = await beginCheck()) await end();
    }

    return {
      project,
      projectId,
      origin,
      named,
      add,
      turn: bench.turn,
      resume: bench.resume,
      tip,
      checked,
      jobs,
      work,
      beginCheck,
      check,
      pathsAt: (commit: string) => pathsAt(commit, inParent ? repo : origin),
      show: (code: string) => api.tasks.show.query(named(code)),
      accept: (tasks = codes, more = {}) => api.tasks.acceptMany.mutate({ project, tasks, ...more }),
      /** Goes on until no job is left. Nothing else wakes an accept, so one that was forgotten stays `merging`. */
      async drain(): Promise<void> {
        for (let round = 0; (await jobs()).length; round++) {
          if (round > 200) throw new Error("The landing queue does not come to an end.");
          await work();
          await check();
        }
      },
      /** The files that each commit on the target has changed since the start, oldest first. */
      async landed(): Promise<string[]> {
        const args = [
          "log",
          "--reverse",
          "--first-parent",
          "--format=",
          "--name-only",
          `${start}..${await tip()}`,
        ];
        return (await git(inParent ? repo : origin, ...args)).split("\n").filter(Boolean);
      },
    };
  };
}
