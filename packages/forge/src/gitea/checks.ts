import { type CheckState, type ForgeCheck, GATE_NAME } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { fallbackOn } from "../http/failures";
import { id, line, link, text } from "../http/shapes";
import type { Client } from "./client";

// Every check is a commit status, Actions' jobs too.

const statusShape = z.object({
  id: z.number(),
  context: line,
  status: z.string(),
  description: text,
  target_url: text,
});

export type Status = z.infer<typeof statusShape>;

const runsShape = z.object({ workflow_runs: z.array(z.object({ id, html_url: link })) });
const jobsShape = z.object({ jobs: z.array(z.object({ id, html_url: link })) });

const STATES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  pending: "pending",
};

const GATE_STATES = { pending: "pending", passed: "success", failed: "failure" } as const;

/** The order of the list is by whole seconds, so the latest status of a name is the one with the highest id. */
export async function latestStatuses({ list }: Client, ref: string): Promise<Status[]> {
  const all = await list(statusShape, "GET {repo}/commits/{ref}/statuses", { ref, sort: "highestindex" });
  const inOrder = all.sort((one, other) => one.id - other.id);
  return [...new Map(inOrder.map((status) => [status.context, status])).values()];
}

/** Actions reports a cancelled job as a failure, and only its description tells them apart. */
function stateOf({ status, description }: Status): CheckState {
  return description === "Has been cancelled" ? "skipped" : (STATES[status] ?? "skipped");
}

export function checkCalls(
  client: Client,
  apiUrl: string,
): Pick<Forge, "listChecks" | "readFailure" | "setGate"> {
  const { send, read } = client;

  /** A status names its job only by the job's page. */
  async function jobLog(head_sha: string, page: string): Promise<string> {
    const { workflow_runs } = await read(runsShape, "GET {repo}/actions/runs", { head_sha, limit: 50 });
    const run = workflow_runs.find(({ html_url }) => page.startsWith(`${new URL(html_url).pathname}/`));
    const jobs = run
      ? (await read(jobsShape, "GET {repo}/actions/runs/{run}/jobs", { run: run.id })).jobs
      : [];
    const job = jobs.find(({ html_url }) => new URL(html_url).pathname === page);
    return job ? read(z.string(), "GET {repo}/actions/jobs/{job}/logs", { job: job.id }) : "";
  }

  return {
    async listChecks(commit): Promise<ForgeCheck[]> {
      const statuses = (await latestStatuses(client, commit)).filter(({ context }) => context !== GATE_NAME);
      return statuses.map((status) => ({
        key: `status-${status.id}`,
        name: status.context,
        state: stateOf(status),
        // Actions gives only a path.
        url: (status.target_url && link.safeParse(URL.parse(status.target_url, apiUrl)?.href).data) || null,
      }));
    },

    async readFailure(commit, { name, url }) {
      const status = (await latestStatuses(client, commit)).find(({ context }) => context === name);
      const page = url ? new URL(url).pathname : "";
      const isJob = /\/actions\/runs\/\d+\/jobs\/\d+$/.test(page);
      // A log may have expired, and Forgejo and older versions have no route for it.
      const log = isJob
        ? await jobLog(commit, page)
            .catch(fallbackOn([404], ""))
            .catch(fallbackOn([403], null))
        : "";
      const summary = [status?.description, url, log === null && "Lazy's account may not read its log."];
      return { name, summary: summary.filter(Boolean).join("\n"), annotations: [], log: log ?? "" };
    },

    async setGate(sha, { state, description, url }) {
      const status = { state: GATE_STATES[state], description, target_url: url, context: GATE_NAME };
      await send("POST {repo}/statuses/{sha}", { sha, ...status });
    },
  };
}
