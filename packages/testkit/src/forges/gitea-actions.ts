import { setTimeout as sleep } from "node:timers/promises";
import type { Gitea } from "../gitea";

// Gitea's runner is not to be had here, so this speaks its side of the protocol. The run, its status and its log
// are then Gitea's own.

/** A workflow with one job, which runs on each push. */
export const workflow = (job: string) => ({
  [`.gitea/workflows/${job}.yml`]: `name: CI\non: push\njobs:\n  ${job}:\n    runs-on: test\n    steps:\n      - run: npm test\n`,
});

/** Takes the repository's jobs until it gets that of `commit`, and ends it so. The others pass. */
export async function runJob(
  gitea: Gitea,
  repository: string,
  { commit, result, log }: { commit: string; result: "FAILURE" | "CANCELLED"; log: string },
): Promise<void> {
  const headers = { "content-type": "application/json" };
  const call = async (method: string, body: object) => {
    const address = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea refused ${method}: ${await response.text()}`);
    return response.json();
  };
  const { token } = await gitea.api("POST", `/repos/${repository}/actions/runners/registration-token`);
  const { runner } = await call("Register", { name: "test", token, labels: ["test"], version: "1" });
  Object.assign(headers, { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token });
  for (;;) {
    const { task } = await call("FetchTask", {});
    if (!task) {
      await sleep(100);
      continue;
    }
    const [time, isWanted] = [new Date().toISOString(), task.context.sha === commit];
    const rows = log.split("\n").map((content) => ({ time, content }));
    await call("UpdateLog", { taskId: task.id, index: 0, rows, noMore: true });
    await call("UpdateTask", {
      state: { id: task.id, result: `RESULT_${isWanted ? result : "SUCCESS"}`, stoppedAt: time },
    });
    if (isWanted) return;
  }
}
