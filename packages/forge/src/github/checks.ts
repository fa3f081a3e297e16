import { type CheckState, type ForgeCheck, GATE_NAME } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { fallbackOn } from "../http/failures";
import { id, line, link, text } from "../http/shapes";
import type { Client, Repo } from "./client";

// GitHub has two systems: check runs, and the older statuses.

const runShape = z.object({
  id,
  name: line,
  status: z.string(),
  conclusion: z.string().nullable(),
  html_url: link.nullable().catch(null),
  app: z.object({ slug: z.string().optional() }).nullable(),
  output: z.object({ title: text, summary: text, text }),
});

const statusShape = z.object({
  id,
  context: line,
  state: z.string(),
  description: text,
  target_url: link.nullable().catch(null),
});

const annotationShape = z.object({ path: line, start_line: z.number(), message: text });

const STATES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
  startup_failure: "failed",
  pending: "pending",
  action_required: "pending",
};

const GATE_STATES = { pending: "pending", passed: "success", failed: "failure" } as const;

export function checkCalls(
  { request, paginate }: Client,
  at: Repo,
): Pick<Forge, "listChecks" | "readFailure" | "setGate"> {
  /** The combined state is `pending` when there are none, so only the list counts. It comes newest first. */
  async function latestStatuses(ref: string): Promise<z.infer<typeof statusShape>[]> {
    const listed = await paginate("GET /repos/{owner}/{repo}/commits/{ref}/statuses", {
      ...at,
      ref,
      per_page: 100,
    });
    const latest = new Map(
      z
        .array(statusShape)
        .parse(listed)
        .reverse()
        .map((status) => [status.context, status]),
    );
    latest.delete(GATE_NAME);
    return [...latest.values()];
  }

  /** A log may have expired, and the failure is still reported without it. */
  async function jobLog(job_id: number): Promise<string> {
    const answer = await request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", {
      ...at,
      job_id,
      request: { parseSuccessResponseBody: false },
    }).catch(fallbackOn([404, 410], null));
    return answer ? new Response(answer.data as ReadableStream | null).text() : "";
  }

  return {
    async listChecks(ref): Promise<ForgeCheck[]> {
      const runs = await paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
        ...at,
        ref,
        filter: "latest",
        per_page: 100,
      });
      return [
        ...z
          .array(runShape)
          .parse(runs)
          .map((run) => ({
            key: `run-${run.id}`,
            name: run.name,
            state: run.status === "completed" ? (STATES[run.conclusion ?? ""] ?? "skipped") : "pending",
            url: run.html_url,
          })),
        ...(await latestStatuses(ref)).map((status) => ({
          key: `status-${status.id}`,
          name: status.context,
          state: STATES[status.state] ?? "skipped",
          url: status.target_url,
        })),
      ];
    },

    async readFailure(commit, { key, name }) {
      const [kind, digits] = key.split("-");
      if (kind === "status") {
        const status = (await latestStatuses(commit)).find(({ context }) => context === name);
        return { name, summary: status?.description ?? "", annotations: [], log: "" };
      }
      const ofRun = { ...at, check_run_id: Number(digits) };
      const run = runShape.parse(
        (await request("GET /repos/{owner}/{repo}/check-runs/{check_run_id}", ofRun)).data,
      );
      const { data } = await request("GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations", {
        ...ofRun,
        per_page: 50,
      });
      return {
        name,
        summary: [run.output.title, run.output.summary].filter(Boolean).join("\n"),
        annotations: z
          .array(annotationShape)
          .parse(data)
          .map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`),
        // A job of GitHub Actions has its check run's id. Other systems have only the run's output.
        log: run.app?.slug === "github-actions" ? await jobLog(ofRun.check_run_id) : run.output.text,
      };
    },

    async setGate(sha, { state, description, url }) {
      const status = { state: GATE_STATES[state], description, target_url: url, context: GATE_NAME };
      await request("POST /repos/{owner}/{repo}/statuses/{sha}", { ...at, sha, ...status });
    },
  };
}
