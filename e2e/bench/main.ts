// `npm run bench -- [NAME…]`. It prints the table in docs/speed.md, and wants the machine to itself.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { readyToRun } from "@lazy/infra/build/ready-to-run";
import { CHROMIUM } from "@lazy/infra/programs/catalogue";
import { apiClient } from "@lazy/testkit/api-client";
import { startInstall } from "@lazy/testkit/install";
import { boundsServer } from "./bounds-server";
import { boundsWorker } from "./bounds-worker";
import { browser } from "./browser";
import { cluster, statements } from "./cluster";
import { commands } from "./commands";
import { driverCost } from "./driver-cost";
import { history } from "./history";
import { checkedCluster, stacks } from "./landing";
import { requests } from "./requests";
import { resources } from "./resources";
import { snapshots } from "./snapshots";
import { sync } from "./sync";
import { turn } from "./turn";
import { webhooks } from "./webhooks";

const BENCHES = {
  turn,
  requests,
  sync,
  commands,
  cluster,
  statements,
  "checked-cluster": checkedCluster,
  "driver-cost": driverCost,
  stacks,
  snapshots,
  browser,
  webhooks,
  history,
  resources,
  "bounds-server": boundsServer,
  "bounds-worker": boundsWorker,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);
if (names.some((name) => !Object.hasOwn(BENCHES, name))) {
  console.error(`Usage: npm run bench -- [NAME…], with any of ${Object.keys(BENCHES).join(", ")}.`);
  process.exit(2);
}

await readyToRun(...(names.includes("browser") ? [CHROMIUM] : []));
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`,
);
console.log("| Work | Measured | Baseline | Goal | Met |\n| --- | --- | --- | --- | --- |");
for (const name of names) {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-bench-"));
  const install = await startInstall({ env: { LAZY_SLOTS: "120" } });
  try {
    const figures = await BENCHES[name]({ install, scratch, api: apiClient(install.url, install.token) });
    for (const { work, measured, baseline, goal, isMet } of figures)
      console.log(`| ${[work, measured, baseline, goal, isMet ? "yes" : "no"].join(" | ")} |`);
  } finally {
    await install.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}
