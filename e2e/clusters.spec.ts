import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Install, startInstall } from "@lazy/testkit/install";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect, test } from "@playwright/test";
import { button, goTo, signIn, watchConsole } from "./pages/app";
import { git, makeOrigin } from "./pages/origin";
import { taskPage } from "./pages/task";
import { processesOf } from "./processes";

const FILES = {
  "driver.mjs": readFileSync(join(import.meta.dirname, "agents/driver.mjs"), "utf8"),
  "lazy.toml": commandAgent("node", "driver.mjs"),
};

let folder: string;
let install: Install;

test.beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "lazy-clusters-"));
});

test.afterEach(async () => {
  await install?.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

async function lazy(...args: string[]) {
  const { code, stdout } = await install.lazy([...args, "--json"]);
  expect(code, stdout).toBe(0);
  return JSON.parse(stdout);
}

async function startCluster(children: object, settings: string) {
  const origin = makeOrigin(join(folder, "origin"), FILES);
  await lazy("project", "create", "default/pile", "--origin", origin);
  await install.lazy(["config", "set", "-f", "-"], { input: settings });
  await lazy(
    "create",
    "--goal",
    "Top",
    "--type",
    "cluster",
    "--prompt",
    `plan: ${JSON.stringify({ children })}`,
    "--start",
  );
  return origin;
}

test("clusters three deep finish on one slot, and a driver may wait longer than the watchdog", {
  tag: "@long",
}, async () => {
  install = await startInstall({ env: { LAZY_SLOTS: "1" } });
  const children = { middle: { children: { inner: { children: { slow: {} } }, beside: {} } } };
  const slowStart = 'automation.pre_turn = "[ $LAZY_TASK != slow ] || sleep 21"';
  const origin = await startCluster(children, `agent.watchdog_output_timeout_ms = 20000\n${slowStart}`);
  await lazy("wait", "top");
  for (const code of ["top", "middle", "inner"])
    expect((await lazy("show", code)).turns).toMatchObject([{ problem: null, ending: "final" }]);
  await lazy("accept", "top");
  expect(git(origin, "show", "--name-only", "--format=")).toBe("beside.txt\nslow.txt");
});

test("after kill -9 of everything in mid-cluster, it finishes by itself and merges no child twice", {
  tag: "@long",
}, async ({ page }) => {
  const options = { dataDir: join(folder, "data"), env: { LAZY_LEASE_MS: "3000" } };
  install = await startInstall(options);
  const origin = await startCluster(
    { quick: {}, next: { seconds: 1 }, slow: { seconds: 5 } },
    "daemon.auto_resume = true",
  );
  await expect
    .poll(async () => (await lazy("show", "top")).cluster_progress.accepted, { intervals: [0] })
    .toBeGreaterThan(0);
  for (const { pid } of processesOf(install)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // The child was stopped with its parent.
    }
  }
  await install.stop();

  install = await startInstall({ ...options, port: install.port });
  await lazy("wait", "top");
  const top = await lazy("show", "top");
  expect(top).toMatchObject({ ending: "final", cluster_progress: { accepted: 3, total: 3 } });
  expect(top.turns).toMatchObject([
    { ending: "crashed" },
    ...top.turns.slice(1).map(() => ({ actor: "system" })),
  ]);
  expect(top.commits.map(({ message }) => /Lazy-Task: (.*)/.exec(message)?.[1]).sort()).toEqual([
    "next",
    "quick",
    "slow",
  ]);

  const errors = watchConsole(page);
  await signIn(page, { ...install, url: `${install.url}/default/pile` });
  await goTo(page, "Clusters");
  await expect(page.getByRole("region", { name: "top" })).toContainText(
    /3 of 3 accepted.*Do quick.*Accepted/,
  );
  await page.getByRole("link", { name: "Top", exact: true }).click();
  await page.getByRole("heading", { name: "Timeline" }).click();
  await expect(
    page.getByRole("listitem", { name: "top" }).getByRole("link", { name: /Turn 1: crashed/ }),
  ).toBeVisible();
  await button(page, "Revert next").click();
  await button(page.getByRole("dialog"), "Revert").click();
  await expect(page.getByRole("status", { name: "Progress" })).toHaveText(
    /^2 of 3 accepted.*Reverted: next$/,
  );
  await taskPage(page).accept();
  expect(git(origin, "show", "--name-only", "--format=")).toBe("quick.txt\nslow.txt");
  expect(errors).toEqual([]);
});
