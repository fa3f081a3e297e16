import type { Api } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { clustersOn } from "./cluster";
import { type Bench, check, type Figure, ratio, settle, timed } from "./figure";

const CHILDREN = 24;
const STACK = 16;

const CHECKED = `[automation]
install = "sleep 5 && mkdir installed && echo ready > installed/package"
accept_check = "sleep 3 && test -e installed/package"
`;

/** Each cluster has a project of its own, and so begins with no snapshot. */
export const checkedCluster: Bench = async (install) => {
  const open = () => clustersOn(install, timed, CHECKED);
  await (await open())(4);
  const [ofOne, ofMany] = [await open(), await open()];
  const [one, many] = [await ofOne(1), await ofMany(CHILDREN)];
  const [warmOne, warmMany] = [await ofOne(1), await ofMany(CHILDREN)];
  const work = `${CHILDREN} children of 10 s, with a 5 s install and a 3 s check`;
  return [
    ratio(work, many, one, "one child", 2),
    ratio("The same, with the install already snapshotted", warmMany, warmOne, "one child", 2),
  ];
};

const COMMITS = "echo done > $LAZY_TASK.txt; git add .; git commit -qm Work";

/** Accepts 16 tasks that have had no check, and counts the checks until all have landed or been refused. */
async function checksToLand(server: { api: Api; scratch: string }, badAt: number | null): Promise<number> {
  const { api } = server;
  const { project } = await createProject(server, {
    "lazy.toml": `automation.accept_check = "test ! -e bad.txt"\n${commandAgent("sh", "-ec", COMMITS)}`,
  });
  const tasks = Array.from({ length: STACK }, (_, at) => (at === badAt ? "bad" : `good-${at}`));
  async function run(task: string, parent?: string): Promise<void> {
    await api.tasks.create.mutate({ project, code: task, goal: "Work", parent });
    await api.tasks.start.mutate({ project, task });
    await settle(api, { project, task });
  }
  await run("parent");
  await Promise.all(tasks.map((task) => run(task, "parent")));
  const { accept_ids } = await api.tasks.acceptMany.mutate({ project, tasks });
  const ended = () => api.tasks.awaitAccepts.query({ project, accept_ids });
  while ((await ended()).landing.length);
  const { accepted, refused } = await ended();
  check(accepted.length === tasks.filter((task) => task !== "bad").length, "a good task did not land");
  check(refused.map(({ code }) => code).join() === (badAt === null ? "" : "bad"), "the bad task landed");
  return (await api.clusters.show.query({ project, task: "parent" })).checks.length;
}

export const stacks: Bench = async (install) => {
  const good = await checksToLand(install, null);
  const withBad: number[] = [];
  for (let at = 0; at < STACK; at++) withBad.push(await checksToLand(install, at));
  const figure = (work: string, measured: string, most: number, isMet: boolean): Figure => ({
    work: `Checks to land a stack of ${STACK}, ${work}`,
    measured,
    baseline: `${STACK}, one at a time`,
    goal: `${most}`,
    isMet,
  });
  const [least, most] = [Math.min(...withBad), Math.max(...withBad)];
  return [
    figure("all good", `${good}`, 1, good === 1),
    figure("one bad", `${least} to ${most}, by its place`, 10, most <= 10),
  ];
};
