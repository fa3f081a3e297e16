import { afterAll, beforeAll } from "vitest";
import { createProject } from "./projects";
import type { Files } from "./repositories";
import { startTask, startTestRunner, stepsAgent, type TestRunner, type TestTask } from "./test-runner";
import { startTestServer, type TestServer } from "./test-server";

export type Workers = {
  server: TestServer;
  runner: TestRunner;
  /** Stops the runner and starts another, in a new folder unless one is given. Gives the old one's. */
  changeWorker(dir?: string): Promise<string>;
  /** Starts a task of a new project, whose agent runs `scripts` as `stepsAgent` does. */
  start(
    scripts: Record<string, string>,
    files?: Files,
    options?: { settings?: string; type?: string },
  ): Promise<{ task: TestTask; project: string; origin: string }>;
};

/** A shell command that commits one file, under its name. */
export const commit = (path: string, text: string): string =>
  `echo ${text} > ${path}; git add ${path}; git commit -qm ${path}`;

/** A server and one runner at a time, for all the tests of a file. */
export function useWorkers(...options: Parameters<typeof startTestServer>): Workers {
  const bench = {
    async changeWorker(dir) {
      const old = bench.runner;
      await old.stop();
      bench.runner = startTestRunner(bench.server, { dir });
      return old.dir;
    },
    async start(scripts, files, { settings, type } = {}) {
      const made = await createProject(bench.server, { ...stepsAgent(scripts, settings), ...files });
      return { ...made, task: await startTask(bench.server, made.project, { type }) };
    },
  } as Workers;
  beforeAll(async () => {
    bench.server = await startTestServer(...options);
    bench.runner = startTestRunner(bench.server);
  });
  afterAll(async () => {
    await bench.runner.stop();
    await bench.server.close();
  });
  return bench;
}
