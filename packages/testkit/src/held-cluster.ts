import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { expect, vi } from "vitest";
import type { Api } from "./api-client";
import { commandAgent, type Files } from "./repositories";

const agent = (name: string) => readFileSync(join(ROOT, "e2e/agents", name), "utf8");

export const HELD_CLUSTER_FILES: Files = {
  "driver.mjs": agent("driver.mjs"),
  "await-tag.mjs": agent("await-tag.mjs"),
  "lazy.toml": commandAgent("sh", "-ec", "[ $LAZY_TASK = top ] || node await-tag.mjs; node driver.mjs"),
};

/** The cluster `top`, in a project of those files. Each child works until the test lets it finish. */
export function heldCluster(api: Api, project: string, children: string[]) {
  const top = { project, task: "top" };
  const show = () => api.tasks.show.query(top);
  const until = (check: () => Promise<void>) => vi.waitFor(check, { timeout: 400_000, interval: 1000 });
  return {
    async start() {
      await api.settings.save.mutate({ project, toml: "daemon.auto_resume = true" });
      const prompt = `plan: ${JSON.stringify({ children: Object.fromEntries(children.map((code) => [code, {}])) })}`;
      await api.tasks.create.mutate({ project, code: "top", goal: "Top", type: "cluster", prompt });
      await api.tasks.start.mutate(top);
      const said = (task: string) =>
        api.tasks.transcript.query({ project, task, limit: 100 }).then(JSON.stringify);
      for (const task of children) await until(async () => expect(await said(task)).toContain("Held"));
    },
    letGo: (task: string) => api.tasks.tag.mutate({ project, task, tag: "go" }),
    untilAccepted: (count: number) =>
      until(async () => expect((await show()).cluster_progress?.accepted).toBeGreaterThanOrEqual(count)),
    /** Waits for the driver's final, and gives the child that each of its commits came from. */
    async landed() {
      await until(async () => expect((await show()).turns.at(-1)?.ending).toBe("final"));
      return (await show()).commits.map(({ message }) => /Lazy-Task: (.*)/.exec(message)?.[1]).sort();
    },
  };
}
