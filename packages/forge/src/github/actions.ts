import { LazyError } from "@lazy/core/errors";
import type { CheckFailure, CheckState, ForgeCheck } from "@lazy/core/forge/facts";
import { z } from "zod";
import { fallbackOn } from "../http/failures";
import { id, line, link } from "../http/shapes";
import { type Client, isNotPermitted, type Repo } from "./client";

// GitHub's own CI through the Actions API, which is all that a fine-grained token can read of it.

export const STATES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
  startup_failure: "failed",
  pending: "pending",
  action_required: "pending",
};

/** What a check run, a workflow's run and a job have in common. */
export const workShape = z.object({
  id,
  name: line.nullish().transform((name) => name || "A workflow"),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  html_url: link.nullable().catch(null),
});

const runShape = workShape.extend({ workflow_id: id, event: z.string() });
const stepsShape = z.object({
  steps: z.array(z.object({ name: line, conclusion: z.string().nullable() })).default([]),
});

export function checkOf(kind: "run" | "workflow" | "job", work: z.infer<typeof workShape>): ForgeCheck {
  const state = work.status === "completed" ? (STATES[work.conclusion ?? ""] ?? "skipped") : "pending";
  return { key: `${kind}-${work.id}`, name: work.name, state, url: work.html_url };
}

export async function listJobs({ paginate }: Client, at: Repo, head_sha: string): Promise<ForgeCheck[]> {
  const all = { ...at, per_page: 100 };
  const listed = await paginate("GET /repos/{owner}/{repo}/actions/runs", { ...all, head_sha }).catch(
    (error: unknown) => {
      if (!isNotPermitted(error)) throw error;
      throw new LazyError(
        "forge_refused",
        "GitHub answered 403 when Lazy asked for CI. Give the token the permission Actions: Read-only.",
      );
    },
  );
  const runs = z.array(runShape).parse(listed);
  runs.sort((one, other) => Number(one.id) - Number(other.id));
  const checks: ForgeCheck[] = [];
  for (const run of new Map(runs.map((one) => [`${one.workflow_id} ${one.event}`, one])).values()) {
    const found = await paginate("GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs", {
      ...all,
      run_id: Number(run.id),
      filter: "latest",
    });
    const jobs = z
      .array(workShape)
      .parse(found)
      .map((job) => checkOf("job", job));
    // A run can fail with no job, and can have jobs still to come.
    const whole = checkOf("workflow", run);
    const saysMore =
      ["failed", "pending"].includes(whole.state) && !jobs.some(({ state }) => state === whole.state);
    checks.push(...jobs, ...(saysMore ? [whole] : []));
  }
  return checks;
}

/** A log may have expired, and the failure is still reported without it. */
export async function jobLog({ request }: Client, at: Repo, job_id: number): Promise<string> {
  const answer = await request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", {
    ...at,
    job_id,
    request: { parseSuccessResponseBody: false },
  }).catch(fallbackOn([404, 410], null));
  return answer ? new Response(answer.data as ReadableStream | null).text() : "";
}

export async function jobFailure(
  client: Client,
  at: Repo,
  job_id: number,
  name: string,
): Promise<CheckFailure> {
  const { data } = await client.request("GET /repos/{owner}/{repo}/actions/jobs/{job_id}", { ...at, job_id });
  const failed = stepsShape
    .parse(data)
    .steps.filter(({ conclusion }) => STATES[conclusion ?? ""] === "failed");
  const summary = failed.map((step) => `This step failed: ${step.name}`).join("\n");
  return { name, summary, annotations: [], log: await jobLog(client, at, job_id) };
}
