import type { ForgeCheck } from "@lazy/core/forge/facts";
import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import type { Forge } from "../forge";
import { tooLargeError } from "../http/buffer-responses";
import { link, text } from "../http/shapes";
import { type Client, FULL_PAGES, ifDisabled, listOf, nullIfMissing } from "./client";
import {
  currentPipeline,
  isGate,
  jobShape,
  pipelinesOn,
  readStatuses,
  requestsAt,
  type Status,
  stateOf,
} from "./pipelines";
import { type Pipeline, pipelineShape } from "./shapes";

const linkedJobShape = jobShape.extend({ web_url: link });
const bridgeShape = linkedJobShape.extend({ downstream_pipeline: pipelineShape.nullish() });

type Job = z.infer<typeof linkedJobShape>;

/** Without the markers of collapsible sections, and the time and stream that a runner may put before each line. */
function withoutMarkers(trace: string): string {
  return trace
    .replace(/\n\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE]\+/g, "")
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE] /gm, "")
    .replace(/section_(?:start|end):\d+:[\w.-]+(?:\[[^\]\n]{0,200}\])?\r/g, "");
}

export function checkCalls(client: Client): Pick<Forge, "listChecks" | "readFailure"> {
  const { api, at } = client;

  /** A job that triggers a child pipeline has no log, so the child's jobs stand for it. */
  async function checksIn(pipeline: Pipeline, jobs: Job[], seen: Set<number>): Promise<ForgeCheck[]> {
    if (seen.add(pipeline.id).size > LIMITS.forgePages) throw tooLargeError();
    const checkOf = (job: Job): ForgeCheck => ({
      key: `job-${job.id}-${pipeline.sha}`,
      name: job.name,
      state: stateOf(job),
      url: job.web_url,
    });
    const rows =
      pipeline.source === "external"
        ? []
        : await api.jobs
            .allPipelineBridges(at, pipeline.id, { ...(FULL_PAGES as object) })
            .catch(ifDisabled(client, "builds", []));
    const bridges = listOf(bridgeShape, rows);
    // As when its configuration is not valid.
    if (pipeline.status === "failed" && !jobs.length && !bridges.length)
      return [{ key: `pipeline-${pipeline.id}`, name: "pipeline", state: "failed", url: pipeline.web_url }];
    const checks = jobs
      .filter((job) => !isGate(job) && !bridges.some(({ id }) => id === job.id))
      .map(checkOf);
    for (const { downstream_pipeline: child, ...bridge } of bridges) {
      const isChild = child?.project_id === pipeline.project_id && !seen.has(child.id);
      const inner = isChild ? await checksIn(child, await jobsOf(child), seen) : [];
      for (const { name, state, ...check } of inner) {
        const isAllowed = state === "failed" && bridge.allow_failure;
        checks.push({ ...check, name: `${bridge.name} / ${name}`, state: isAllowed ? "skipped" : state });
      }
      if (!inner.some(({ state }) => state === stateOf(bridge))) checks.push(checkOf(bridge));
    }
    return checks;
  }

  async function jobsOf({ id: pipelineId }: Pipeline): Promise<Job[]> {
    return listOf(linkedJobShape, await api.jobs.all(at, { pipelineId, ...FULL_PAGES }));
  }

  async function listChecks(commit: string): Promise<ForgeCheck[]> {
    const onCommit = await pipelinesOn(client, commit);
    const judged: Pipeline[] = [];
    for (const request of await requestsAt(client, commit)) {
      const pipeline = await currentPipeline(client, request);
      if (pipeline) judged.push(pipeline);
    }
    const statuses = new Map<string, Status[]>();
    const [checks, seen] = [new Map<string, ForgeCheck>(), new Set<number>()];
    // Of two checks with one name, that of the merge request's own pipeline counts, and else the newer.
    for (const pipeline of [...judged, ...onCommit]) {
      if (seen.has(pipeline.id)) continue;
      const all = statuses.get(pipeline.sha) ?? (await readStatuses(client, pipeline.sha));
      statuses.set(pipeline.sha, all);
      const jobs = all
        .filter(({ pipeline_id }) => pipeline_id === pipeline.id)
        .map((status) => ({ ...status, web_url: status.target_url ?? pipeline.web_url }));
      const isSuperseded = !jobs.length && seen.size > 0;
      if (isSuperseded) continue;
      for (const check of await checksIn(pipeline, jobs, seen))
        if (!checks.has(check.name)) checks.set(check.name, check);
    }
    return [...checks.values()];
  }

  return {
    listChecks,

    async readFailure(commit, { key, name }) {
      const [kind, digits, ranOn = commit] = key.split("-");
      const id = Number(digits);
      const failure = { name, summary: "", annotations: [], log: "" };
      if (kind === "pipeline") {
        const { yaml_errors } = z.object({ yaml_errors: text }).parse(await api.pipelines.show(at, id));
        return { ...failure, summary: yaml_errors || "The pipeline failed before any job was made." };
      }
      // Only a job of GitLab's own CI is found here.
      const job = await api.jobs
        .show(at, id)
        .catch(ifDisabled(client, "builds", null))
        .catch(nullIfMissing);
      if (!job) {
        const status = (await readStatuses(client, ranOn)).find((one) => one.id === id);
        return { ...failure, summary: status?.description ?? "" };
      }
      const { failure_reason } = z.object({ failure_reason: text }).parse(job);
      const trace = await api.jobs.showLog(at, id).catch(nullIfMissing);
      return { ...failure, summary: failure_reason.replaceAll("_", " "), log: withoutMarkers(trace ?? "") };
    },
  };
}
