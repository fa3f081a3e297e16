import { readFileSync } from "node:fs";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { type Bench, check, ratio, settle, timed } from "./figure";

const AGENT = `case $LAZY_TASK in
  all-*) exec node driver.mjs;;
  *) sleep 10; echo done > $LAZY_TASK.txt; git add .; git commit -qm Work;;
esac`;

/** From the driver's start to its rest, with every child accepted. */
export const cluster: Bench = async ({ api, scratch }) => {
  const { project } = await createProject(
    { api, scratch },
    {
      "driver.mjs": readFileSync(new URL("../agents/driver.mjs", import.meta.url)),
      "lazy.toml": commandAgent("sh", "-ec", AGENT),
    },
  );
  let clusters = 0;
  async function run(size: number): Promise<number> {
    const code = `all-${++clusters}`;
    const children = Object.fromEntries(
      Array.from({ length: size }, (_, at) => [`child-${clusters}-${at}`, {}]),
    );
    const prompt = `plan: ${JSON.stringify({ children })}`;
    await api.tasks.create.mutate({ project, code, goal: "Drive", type: "cluster", prompt });
    const name = { project, task: code };
    const took = await timed(() => api.tasks.start.mutate(name).then(() => settle(api, name)));
    check((await api.tasks.show.query(name)).cluster_progress.accepted === size, "a child was not accepted");
    return took;
  }
  await run(4);
  const [one, many] = [await run(1), await run(24)];
  return [ratio("A cluster of 24 children of 10 s", many, one, "a cluster of one", 2)];
};
