import { type ForgeCheck, GATE_NAME } from "@lazy/core/forge/facts";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Forge } from "../forge";
import { id, line, link, text } from "../http/shapes";
import { checkOf, jobFailure, jobLog, listJobs, STATES, workShape } from "./actions";
import { type Client, isNotPermitted, type Repo } from "./client";

// GitHub has two systems: check runs, and the older statuses.

const runShape = workShape.extend({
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

const GATE_STATES = { pending: "pending", passed: "success", failed: "failure" } as const;

/** The fine-grained tokens that the Checks API has refused. Each refusal would cost some of the rate limit. */
const withoutChecks = new LRUCache<string, true>({ max: 10_000 });

/** `fineGrained` names such a token and its repository. One can read the check runs of a public repository only. */
export function checkCalls(
  client: Client,
  at: Repo,
  fineGrained: string | null,
): Pick<Forge, "listChecks" | "readFailure" | "setGate"> {
  const { request, paginate } = client;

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

  async function listRuns(ref: string): Promise<ForgeCheck[]> {
    if (fineGrained && withoutChecks.has(fineGrained)) return listJobs(client, at, ref);
    try {
      const runs = await paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
        ...at,
        ref,
        filter: "latest",
        per_page: 100,
      });
      return z
        .array(runShape)
        .parse(runs)
        .map((run) => checkOf("run", run));
    } catch (error) {
      if (!fineGrained || !isNotPermitted(error)) throw error;
      withoutChecks.set(fineGrained, true);
      return listJobs(client, at, ref);
    }
  }

  return {
    async listChecks(ref): Promise<ForgeCheck[]> {
      return [
        ...(await listRuns(ref)),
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
      if (kind === "job") return jobFailure(client, at, Number(digits), name);
      if (kind === "workflow")
        return {
          name,
          summary: "The workflow failed outside its jobs. Its file may be invalid.",
          annotations: [],
          log: "",
        };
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
        log:
          run.app?.slug === "github-actions" ? await jobLog(client, at, ofRun.check_run_id) : run.output.text,
      };
    },

    async setGate(sha, { state, description, url }) {
      const status = { state: GATE_STATES[state], description, target_url: url, context: GATE_NAME };
      await request("POST /repos/{owner}/{repo}/statuses/{sha}", { ...at, sha, ...status });
    },
  };
}
