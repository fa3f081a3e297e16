import { newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, createRepository, git, writeFiles } from "@lazy/testkit/repositories";
import { type Bench, check, median, ratio, settle, timed, times } from "./figure";

const FILES = 50_000;

/** The agent only prints one file, so that all the time is Lazy's. */
export const sync: Bench = async ({ api, scratch }) => {
  const origin = await createRepository(scratch, { "lazy.toml": commandAgent("cat", "src/0/0.js") });
  const files = Array.from({ length: FILES }, (_, at) => [
    `src/${Math.floor(at / 100)}/${at}.js`,
    `export const n = ${at};\n`.repeat(10),
  ]);
  await writeFiles(origin, Object.fromEntries(files));
  await git(origin, "add", ".");
  await git(origin, "commit", "-qm", "Sources");
  await git(origin, "gc", "-q");
  const project = newProjectName();
  await api.projects.create.mutate({ project, origin });
  const name = { project, task: (await api.tasks.create.mutate({ project, goal: "Work" })).code };
  await api.tasks.start.mutate(name).then(() => settle(api, name));
  const turn = () =>
    timed(() => api.tasks.unblock.mutate({ ...name, feedback: "Again" }).then(() => settle(api, name)));

  const [, ...rounds] = await times(8, async (at) => {
    const ordinary = await turn();
    await commitFiles(origin, { "src/0/0.js": `round ${at}` });
    await api.tasks.sync.mutate(name);
    const afterSync = await turn();
    const { turns } = await api.tasks.show.query(name);
    check(turns.at(-1).report === `round ${at}`, "the agent did not see the synced file");
    return [afterSync, ordinary];
  });
  const [afterSync, ordinary] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  return [
    ratio(
      "The turn after a one-file sync, at 50,000 files",
      afterSync,
      ordinary,
      "an ordinary later turn",
      1.5,
    ),
  ];
};
