import { join } from "node:path";
import { runProgram } from "@lazy/git/shell-pool";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { type Bench, check, median, ms, settle, timed, times } from "./figure";

const TASKS = 20;
const MB = 2 ** 20;

/** 15,000 files and 400 MB, in 500 packages. */
const INSTALL = `for package in $(seq 500); do
  mkdir -p node_modules/$package; head -c 840000 /dev/urandom | split -b 28000 - node_modules/$package/
done`;

/** Prints when it began, and how many packages it has. */
const AGENT =
  "date +%s%3N; ls node_modules 2>/dev/null | wc -l; echo > $LAZY_TASK; git add .; git commit -qm Work";

async function diskBytes({ dataDir }: Install): Promise<number> {
  const folders = ["worktrees", "snapshots", "caches", "mirrors"].map((name) => join(dataDir, name));
  // `du` exits with 1 if a finished run's folder goes while it counts, but still gives the sum.
  const { stdout } = await runProgram(["du", "-skc", ...folders], { env: { PATH: process.env.PATH } });
  return 1024 * Number(/(\d+)\ttotal/.exec(String(stdout))[1]);
}

async function measureOn(install: Install, scratch: string) {
  const api = apiClient(install.url, install.token);
  async function projectWith(automation: string, packages: number) {
    const toml = `${commandAgent("sh", "-ec", AGENT)}[automation]\naccept_check = "true"\n${automation}`;
    const files = { "lazy.toml": toml, "package.json": "{}", ".gitignore": "node_modules\n" };
    const { project } = await createProject({ api, scratch }, files);
    return async (isChecked = false) => {
      const name = { project, task: (await api.tasks.create.mutate({ project, goal: "Work" })).code };
      const asked = Date.now();
      await api.tasks.start.mutate(name).then(() => settle(api, name));
      const [began, found] = (await api.tasks.show.query(name)).turns[0].report.split("\n").map(Number);
      check(found === packages, "the agent did not have the packages");
      if (!isChecked) return began - asked;
      const lazyCheck = () => install.lazy(["check", name.task, "--project", project]);
      return timed(async () => check((await lazyCheck()).code === 0, "the check failed"));
    };
  }
  const withInstall = await projectWith(`install = ${JSON.stringify(INSTALL)}`, 500);
  const withNone = await projectWith("", 0);
  await withInstall();
  const one = await diskBytes(install);
  await withNone();
  const rounds = await times(TASKS - 1, async () => [await withInstall(), await withNone()]);
  // The tasks with no install count too, which errs against the goal.
  const many = await diskBytes(install);
  const checks = await times(5, async () => [await withInstall(true), await withNone(true)]);
  const medians = (pairs: number[][]) => [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  return { start: medians(rounds), checked: medians(checks), one, many };
}

export const snapshots: Bench = async ({ install, scratch }) => {
  const overlay = await measureOn(install, scratch);
  const copying = await startInstall({ env: { LAZY_SANDBOX_OVERLAYS: "0" } });
  const copy = await measureOn(copying, scratch).finally(copying.stop);
  const more = ([withInstall, withNone]: number[]) => `${ms(withInstall - withNone)} more`;
  const delay = (work: string, which: "start" | "checked") => ({
    work,
    measured: `${ms(overlay[which][0])}, ${more(overlay[which])}; by copy, ${more(copy[which])}`,
    baseline: `${ms(overlay[which][1])}, with no install`,
    goal: "500 ms more",
    isMet: overlay[which][0] - overlay[which][1] <= 500,
  });
  const growth = ({ one, many }: typeof copy) => `${Math.round(many / MB)} MB, ${(many / one).toFixed(2)}×`;
  return [
    delay("A new task's first instruction, on a snapshot of 15,000 files and 400 MB", "start"),
    delay("`lazy check` on that snapshot", "checked"),
    {
      work: `Disk for ${TASKS} such tasks`,
      measured: `${growth(overlay)}; by copy, ${growth(copy)}`,
      baseline: `${Math.round(overlay.one / MB)} MB, one task`,
      goal: "1.5×",
      isMet: overlay.many <= 1.5 * overlay.one,
    },
  ];
};
