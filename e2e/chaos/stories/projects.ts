import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createApp, linkInstallations } from "@lazy/testkit/github/connect";
import { createRepository, git } from "@lazy/testkit/repositories";
import type { Rig } from "../rig/rig";

export type Budgets = Record<"withoutHuman" | "rounds" | "retries" | "automatic" | "daily", number>;

/** So that Lazy cannot pass by parking tasks. */
export const RAISED: Budgets = {
  withoutHuman: 500,
  rounds: 100,
  retries: 500,
  automatic: 500,
  daily: 100_000,
};

/** One project keeps small budgets, or none could ever be exceeded. */
export const TIGHT: Budgets = { withoutHuman: 3, rounds: 1, retries: 2, automatic: 3, daily: 2 };

export type Projects = Awaited<ReturnType<typeof createProjects>>;

const AGENTS = join(import.meta.dirname, "../agents");

function filesWith(budgets: Budgets, more = "") {
  const scripts = readdirSync(AGENTS).map((name) => [name, readFileSync(join(AGENTS, name), "utf8")]);
  const settings = `
    ${more}
    review.mode = "off"
    agent.agent_id = "script"
    agents.script = { harness = "command", command = ["sh", "work.sh"] }
    limits.max_turns_without_human = ${budgets.withoutHuman}
    cluster.max_child_fix_rounds = ${budgets.rounds}
    [daemon]
    auto_react_backoff = "none"
    auto_react_max_retries = ${budgets.retries}
    max_auto_turns = ${budgets.automatic}
    auto_react_daily_budget = ${budgets.daily}`;
  return { "lazy.toml": settings, ...Object.fromEntries(scripts) };
}

export async function createProjects({ api, github, scratch }: Rig) {
  async function onPlainGit(slug: string, budgets: Budgets, more?: string) {
    const origin = join(scratch, `${slug}.git`);
    const source = await createRepository(scratch, filesWith(budgets, more));
    await git(scratch, "clone", "-q", "--bare", source, origin);
    await api.projects.create.mutate({ project: `default/${slug}`, origin });
    return { name: `default/${slug}`, origin, budgets };
  }
  const repo = await github.addRepository("acme/hosted", filesWith(RAISED), ["ana"]);
  await createApp(api, github);
  await linkInstallations(api, github, "default", "ana");
  await api.projects.create.mutate({ project: "default/hosted", repository: "acme/hosted" });
  return {
    hosted: { name: "default/hosted", origin: repo.bare, budgets: RAISED, repo },
    plain: await onPlainGit("plain", RAISED),
    checked: await onPlainGit("checked", RAISED, 'automation.accept_check = "sh check.sh"'),
    tight: await onPlainGit("tight", TIGHT),
  };
}
