import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isSettled } from "@lazy/core/tasks/statuses";
import { apiClient } from "@lazy/testkit/api-client";
import { startGithub } from "@lazy/testkit/github/stand-in";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask } from "@lazy/testkit/projects";
import { createRepository } from "@lazy/testkit/repositories";
import { API_FILES } from "./api-files";
import { PLANS, type Plan } from "./plans";
import { SHOP } from "./shop-files";

const KEY = "dummy-key-for-the-seed";

const SETTINGS = `[agent]
agent_id = "scripted"
watchdog_output_timeout_ms = 0

[agents.scripted]
harness = "command"
command = ["node", ".agent/agent.mjs"]
model = "claude-sonnet-5"
credential = "anthropic"

[agents.missing]
harness = "command"
command = ["not-installed"]

[review]
mode = "off"

[daemon]
auto_resume = false

[limits]
max_turns_without_human = 2

[permissions]
protected = ["deploy/**"]
`;

/**
 * Fills a new team with 40 tasks in every status, by real turns of a scripted agent. It needs the operator's token
 * and eight slots. The stand-ins for the model and for GitHub serve until `close`.
 */
export async function seedBusyMorning(
  { url, token }: { url: string; token: string },
  team: string,
  scratch: string,
) {
  const api = apiClient(url, token);
  const [github, model] = await Promise.all([
    startGithub(scratch),
    startModelServer({ key: KEY, script: () => ({ text: "Yes." }) }),
  ]);
  await api.teams.create.mutate({ team });
  await api.teams.setModelKey.mutate({ team, key: KEY, endpoint: model.url });

  const agent = readFileSync(join(import.meta.dirname, "agent.mjs"), "utf8");
  const filesOf = (name: string) => ({
    ".agent/agent.mjs": agent,
    ".agent/plans.json": JSON.stringify(PLANS[name]),
    ...(name === "api" && API_FILES),
  });
  const shop = await github.addRepository("acme/shop", { ...filesOf("shop"), ...SHOP.before }, [
    "lazy",
    "reviewer",
  ]);
  for (const name of Object.keys(PLANS)) {
    const project = `${team}/${name}`;
    if (name === "shop") {
      const access = { project, token: github.tokenFor("lazy") };
      await api.projects.create.mutate({ ...access, origin: shop.json.clone_url });
      shop.hook = {
        url: `${url}/api/webhooks/github`,
        secret: (await api.github.connect.mutate(access)).webhook_secret,
      };
    } else
      await api.projects.create.mutate({ project, origin: await createRepository(scratch, filesOf(name)) });
    await api.settings.save.mutate({ project, toml: SETTINGS });
  }

  async function until(name: { project: string; task: string }, holds: (task) => unknown) {
    while (!holds(await api.tasks.show.query(name))) await sleep(1000);
  }

  async function play(project: string, code: string, { goal, fields, after }: Plan) {
    const name = { project, task: code };
    await api.tasks.create.mutate({ project, code, goal, ...fields });
    if (after === "backlog") return;
    await api.tasks.start.mutate(name);
    if (after === "working") return until(name, ({ progress }) => progress);
    if (after === "stop") return api.tasks.stop.mutate(name);
    await until(name, isSettled);
    if (after === "accept") await acceptTask({ api }, name);
    if (after === "pair") await api.tasks.pair.mutate(name);
    if (after === "close" || after === "reject")
      await api.tasks[after].mutate({ ...name, reason: "Not worth what it costs." });
    if (after === "spend") {
      await api.settings.save.mutate({ project, toml: SETTINGS.replace("human = 2", "human = 1") });
      await mcpClient(url, token).call("lazy_ask", { project, task_id: code, question: "Why does it fail?" });
    }
    if (after === "submit") {
      const { head } = await api.tasks.submit.mutate(name);
      shop.check(head, "test", "success");
      shop.check(head, "preview", null);
      shop.comment("coverage[bot]", 1, "Coverage is unchanged.");
    }
    if (after === "merging") {
      // The check hangs only on this task's file, so that the project's other tasks can still finish.
      const check = `test ! -f src/${code}.ts || sleep 3000`;
      await api.settings.save.mutate({
        project,
        toml: `${SETTINGS}\n[automation]\naccept_check = "${check}"\naccept_check_timeout = 3600\n`,
      });
      await api.tasks.accept.mutate(name);
    }
  }

  const all = Object.entries(PLANS).flatMap(([name, plans]) => {
    const children = Object.values(plans).flatMap((plan) => plan.children ?? []);
    return Object.entries(plans).flatMap(([code, plan]) =>
      children.includes(code) ? [] : { project: `${team}/${name}`, code, plan },
    );
  });
  // These change their project's settings, so they come last.
  const isLate = ({ plan }: (typeof all)[number]) => plan.after === "spend" || plan.after === "merging";
  for (const wave of [all.filter((one) => !isLate(one)), all.filter(isLate)])
    await Promise.all(wave.map(({ project, code, plan }) => play(project, code, plan)));
  return { close: () => Promise.all([github.close(), model.close()]) };
}
