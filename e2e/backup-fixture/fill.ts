import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { FIXTURE } from "@lazy/testkit/backup-fixture";
import { startByHand } from "@lazy/testkit/hand-runner";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { reviewedTask } from "@lazy/testkit/reviewed-task";
import { startTestRunner, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import type { TestServer } from "@lazy/testkit/test-server";

const AGENT = stepsAgent({
  "landed.work": `echo landed > landed.txt; git add .; git commit -qm Landed; ${toolCall("lazy_final")}`,
  "1.work": `echo one > first; git add .; git commit -qm First; echo two > loose
    ${toolCall("lazy_raise", { title: "Tabs or spaces?", blocking: false })}`,
  "2.work": `grep -o 'A note that waits'; cat landed.txt first loose; printf %s "$FIXTURE_SECRET" | sha256sum`,
});

const MODEL_KEY = "dummy-key-of-the-fixture";

const DRIVER = {
  "driver.mjs": readFileSync(join(import.meta.dirname, "../agents/driver.mjs"), "utf8"),
  "lazy.toml": commandAgent("node", "driver.mjs"),
};

/** A finished cluster, and tasks that are accepted, parked, reviewed, closed and not yet started. */
export async function fill(server: TestServer): Promise<void> {
  const { api } = server;
  const runner = startTestRunner(server);
  const run = async (project: string, task: string) => {
    await api.tasks.start.mutate({ project, task });
    while ((await api.tasks.wait.query({ project, tasks: [task], timeout_ms: 20_000 })).timed_out);
  };
  const pile = await createHostedProject(server, "default/pile", DRIVER);
  const prompt = 'plan: {"children": {"one": {}, "two": {}}}';
  await api.tasks.create.mutate({ project: pile, code: "top", goal: "Drive", type: "cluster", prompt });
  await run(pile, "top");

  const { parked } = FIXTURE;
  const project = await createHostedProject(server, parked.project, AGENT);
  await api.settings.save.mutate({ project, toml: "# Saved in the browser.\n" });
  await api.projects.setVariable.mutate({ project, name: "FIXTURE_SECRET", value: FIXTURE.secret });
  for (const code of ["landed", "parked", "closed", "waiting"])
    await api.tasks.create.mutate({ project, code, goal: `Be ${code}`, prompt: "Tabs\t, \\N and 🙂" });
  await run(project, "landed");
  await acceptTask(server, { project, task: "landed" });
  await run(project, "parked");
  await api.tasks.comment.mutate({ ...parked, message: "A note that waits" });
  await api.tasks.journal.mutate({ ...parked, message: "For later readers" });
  await api.tasks.tag.mutate({ ...parked, tag: "kept" });
  await api.tasks.close.mutate({ project, task: "closed", reason: "Not needed" });
  await runner.stop();

  // By hand, because a real agent's conversation holds its maker's prompts, and facts about the machine.
  const talk = await startByHand(server, project, { code: "talked" });
  const archive = gzipSync(FIXTURE.conversation).toString("base64");
  await talk.run.save({ conversation: { id: "talk", archive } });
  while (await talk.run.finish());
  await reviewedTask(server, project);
  await fillTeam(server, pile);
}

async function fillTeam({ api }: TestServer, project: string): Promise<void> {
  const team = "default";
  const model = await startModelServer({ key: MODEL_KEY, script: () => ({ text: "Hello." }) });
  await api.projects.setModelKey.mutate({ project, key: MODEL_KEY, endpoint: model.url });
  await model.close();
  const receiver = createServer((_, response) => response.end());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  await api.projects.setWebhook.mutate({ project, url: `http://127.0.0.1:${receiver.address().port}` });
  receiver.close();
  await api.teams.createDeployKey.mutate({ team });
  await api.teams.invite.mutate({ team, role: "member" });
  await api.connectors.register.mutate({ name: "laptop", sandboxed: true });
  await api.usage.setPrice.mutate({ team, model: "own", input: 1, output: 2, cache_read: 0, cache_write: 0 });
}
