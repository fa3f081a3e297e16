import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { expect, onTestFinished, test } from "vitest";

test("gitlinks are carried through a turn, a sync's conflict and an accept, whichever side moves them", async () => {
  const server = await startTestServer();
  const runner = startTestRunner(server);
  onTestFinished(() => runner.stop().then(server.close));
  const link = (digit, path) => `160000,${digit.repeat(40)},${path}`;
  const agent = stepsAgent({
    "1.work": `git update-index --cacheinfo ${link("2", "ours")}; echo task > both; git add -A; git commit -qm Work`,
    "2.sync": "echo resolved > both; git add -A; git commit -qm Resolve",
  });
  const { project, origin } = await createProject(server, agent);
  const point = (...links) =>
    git(origin, "update-index", "--add", ...links.flatMap((one) => ["--cacheinfo", one]));
  await point(link("1", "kept"), link("1", "ours"), link("1", "theirs"));
  await commitFiles(origin, { both: "old\n" });
  const task = await startTask(server, project);
  await task.settled();
  await point(link("3", "theirs"), link("3", "added"));
  await commitFiles(origin, { both: "main\n" });

  await server.api.tasks.sync.mutate(task.ref);
  expect((await task.settled()).turn).toMatchObject({ kind: "sync", ending: "undeclared", uncommitted: [] });
  await acceptTask(server, task.ref);

  const entries = await git(origin, "ls-tree", "--format=%(objectmode),%(objectname),%(path)", "main");
  expect(entries.split("\n").filter((entry) => entry.startsWith("160000"))).toEqual([
    link("3", "added"),
    link("1", "kept"),
    link("2", "ours"),
    link("3", "theirs"),
  ]);
}, 240_000);
