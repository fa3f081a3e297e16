import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { type Bench, check, median, ms, ratio, settle, timed, times } from "./figure";

const node = () => timed(() => promisify(execFile)(process.execPath, ["-e", "0"], { env: {} }));

/** `lazy unblock` and `lazy list`, each from the start of its process. */
export const commands: Bench = async ({ install, api, scratch }) => {
  const { project } = await createProject({ api, scratch }, { "lazy.toml": commandAgent("date", "+%s%3N") });
  const lazy = async (...args: string[]) =>
    check(
      (await install.lazy(args, { env: { LAZY_PROJECT: project } })).code === 0,
      `lazy ${args[0]} failed`,
    );
  await times(20, (at) => api.tasks.create.mutate({ project, goal: `Task ${at}` }));
  const name = { project, task: "task-0" };
  await api.tasks.start.mutate(name);
  await settle(api, name);

  const delays = await times(21, async () => {
    const typed = Date.now();
    await lazy("unblock", name.task, "-m", "Again");
    await settle(api, name);
    return Number((await api.tasks.show.query(name)).turns.at(-1).report) - typed;
  });
  const lists = await times(31, async () => [await timed(() => lazy("list")), await node()]);
  const [list, bare] = [0, 1].map((side) => median(lists.map((pair) => pair[side])));
  return [
    {
      work: "`lazy unblock` to the agent's first instruction",
      measured: ms(median(delays)),
      baseline: `${ms(bare)}, \`node -e 0\``,
      goal: "500 ms",
      isMet: median(delays) <= 500,
    },
    ratio("`lazy list` of 20 tasks", list, bare, "`node -e 0`", 3),
  ];
};
