import { type CheckState, GATE_NAME } from "@lazy/core/forge/facts";
import { z } from "zod";
import { line, link, sha, text } from "../http/shapes";
import { type Client, FULL_PAGES, listOf, nullIfMissing } from "./client";
import {
  isFork,
  listedRequestShape,
  type MergeRequest,
  type Pipeline,
  pipelineShape,
  requestShape,
} from "./shapes";

export const jobShape = z.object({ id: z.int(), name: line, status: z.string(), allow_failure: z.boolean() });

/** A job of GitLab's own CI, or what another system has posted. Each belongs to a pipeline. */
const statusShape = jobShape.extend({
  pipeline_id: z.int(),
  description: text,
  target_url: link.nullable().catch(null),
});

export type Status = z.infer<typeof statusShape>;

export const isGate = ({ name }: { name: string }): boolean => name === GATE_NAME;

export function stateOf({ status, allow_failure }: { status: string; allow_failure: boolean }): CheckState {
  if (status === "success") return "passed";
  if (status === "failed") return allow_failure ? "skipped" : "failed";
  return ["canceled", "canceling", "skipped", "manual"].includes(status) ? "skipped" : "pending";
}

/** Of every pipeline on the commit, without jobs that were retried and without child pipelines. */
export async function readStatuses({ api, at }: Client, commit: string): Promise<Status[]> {
  return listOf(statusShape, await api.commits.allStatuses(at, commit, { all: false, ...FULL_PAGES }));
}

export async function statusesIn(client: Client, pipeline: Pipeline): Promise<Status[]> {
  return (await readStatuses(client, pipeline.sha)).filter(({ pipeline_id }) => pipeline_id === pipeline.id);
}

/** The newest few, newest first. A schedule can have run hundreds on one commit. */
export async function pipelinesOn({ api, at }: Client, commit: string): Promise<Pipeline[]> {
  return listOf(pipelineShape, await api.pipelines.all(at, { sha: commit, page: 1, perPage: 10 }));
}

export async function readRequest({ api, at }: Client, iid: number): Promise<MergeRequest> {
  return requestShape.parse(await api.mergeRequests.show(at, iid));
}

/** The project's own merge requests whose head this commit is. */
export async function requestsAt(client: Client, commit: string): Promise<MergeRequest[]> {
  const rows = await client.api.commits.allMergeRequests(client.at, commit, FULL_PAGES);
  const requests: MergeRequest[] = [];
  for (const listed of listOf(listedRequestShape, rows))
    if (listed.sha === commit && !isFork(listed)) requests.push(await readRequest(client, listed.iid));
  return requests;
}

export const isOfTrain = ({ ref }: Pipeline): boolean => /^refs\/merge-requests\/\d+\/train$/.test(ref);

/**
 * The pipeline by which GitLab judges the merge request, unless it is still that of an earlier head. A merged
 * results pipeline runs on a merge of the head into the target.
 */
export async function currentPipeline({ api, at }: Client, request: MergeRequest): Promise<Pipeline | null> {
  const { head_pipeline: pipeline, sha: head } = request;
  if (!pipeline || !head || pipeline.project_id !== request.target_project_id) return null;
  if (pipeline.sha === head) return pipeline;
  if (pipeline.ref !== `refs/merge-requests/${request.iid}/merge`) return null;
  const merge = await api.commits.show(at, pipeline.sha).catch(nullIfMissing);
  return merge &&
    z
      .object({ parent_ids: z.array(sha) })
      .parse(merge)
      .parent_ids.includes(head)
    ? pipeline
    : null;
}
