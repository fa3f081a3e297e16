import { readFileSync } from "node:fs";
import type { Api } from "@lazy/testkit/api-client";
import { countQueries } from "@lazy/testkit/count-queries";
import startPostgres from "@lazy/testkit/global-setup";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { type Bench, check, ratio, settle, timed } from "./figure";

const CHILDREN = 24;
const MOST_STATEMENTS = 150;

const AGENT = `case $LAZY_TASK in
  all-*) exec node driver.mjs;;
  *) sleep 10; echo done > $LAZY_TASK.txt; git add $LAZY_TASK.txt; git commit -qm Work;;
esac`;

/** In a project with a check, each child declares a final, which is checked as a real agent's is. `fetch` is slow to load. */
const FINAL = `node -e 'require("http").request(process.env.LAZY_MCP_URL, { method: "POST" }, (answer) => answer.resume())
  .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final", arguments: {} } }))'`;

type Measure = (work: () => Promise<unknown>) => Promise<number>;

/** Gives a way to measure a cluster of any size, from the driver's start to its rest with every child accepted. */
export async function clustersOn(server: { api: Api; scratch: string }, measure: Measure, automation = "") {
  const { api } = server;
  const { project } = await createProject(server, {
    "driver.mjs": readFileSync(new URL("../agents/driver.mjs", import.meta.url)),
    "lazy.toml": commandAgent("sh", "-ec", automation ? `${AGENT}\n${FINAL}` : AGENT) + automation,
  });
  let clusters = 0;
  return async (size: number): Promise<number> => {
    const code = `all-${++clusters}`;
    const children = Object.fromEntries(
      Array.from({ length: size }, (_, at) => [`child-${clusters}-${at}`, {}]),
    );
    const prompt = `plan: ${JSON.stringify({ children })}`;
    await api.tasks.create.mutate({ project, code, goal: "Drive", type: "cluster", prompt });
    const name = { project, task: code };
    const figure = await measure(() => api.tasks.start.mutate(name).then(() => settle(api, name)));
    const { cluster_progress, children: landed } = await api.tasks.show.query(name);
    check(cluster_progress.accepted === size, "a child was not accepted");
    const isChecked = landed.every((child) => child.final && child.check?.state === "passed");
    check(isChecked || !automation, "a child landed with no final, or unchecked");
    return figure;
  };
}

export const cluster: Bench = async (install) => {
  const run = await clustersOn(install, timed);
  await run(4);
  const [one, many] = [await run(1), await run(CHILDREN)];
  return [ratio(`A cluster of ${CHILDREN} children of 10 s`, many, one, "a cluster of one", 1.6)];
};

/** The server, a control worker and a runner are in this process, so that all their statements can be counted. */
export const statements: Bench = async () => {
  const stopPostgres = await startPostgres();
  const server = await startTestServer();
  const runner = startTestRunner(server, { slots: 2 * CHILDREN });
  try {
    const run = await clustersOn(server, async (work) => (await countQueries(work)).statements);
    const [one, many] = [await run(1), await run(CHILDREN)];
    const each = Math.round((many - one) / (CHILDREN - 1));
    return [
      {
        work: "Database statements for each further child",
        measured: `${each}; ${many} for ${CHILDREN}`,
        baseline: `${one}, a cluster of one`,
        goal: `${MOST_STATEMENTS}`,
        isMet: each <= MOST_STATEMENTS,
      },
    ];
  } finally {
    await runner.stop();
    await server.close();
    await stopPostgres();
  }
};
