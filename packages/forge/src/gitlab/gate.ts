import { LazyError } from "@lazy/core/errors";
import { GATE_NAME } from "@lazy/core/forge/facts";
import type { Forge } from "../forge";
import { errorMessage, fallbackOn, statusOf } from "../http/failures";
import { type Client, listOf } from "./client";
import {
  currentPipeline,
  isGate,
  isOfTrain,
  pipelinesOn,
  readRequest,
  requestsAt,
  statusesIn,
} from "./pipelines";
import { type MergeRequest, type Pipeline, pipelineShape } from "./shapes";

// GitLab has no status beside a pipeline. It adds one to a pipeline as a job, or makes a pipeline for it, and then
// works out that pipeline's result from its jobs. So a careless `lazy/accept` could pass for the project's CI.

const STATES = { pending: "pending", passed: "success", failed: "failed" } as const;
const URL_CHARS = 255;

type Post = {
  state: (typeof STATES)[keyof typeof STATES] | "skipped";
  description: string;
  targetUrl?: string;
};

/** Many versions of GitLab judge a merge request by the pipeline of its branch's tip that last got a status. */
function wouldTakeOver(request: MergeRequest, { id, sha, ref }: Pipeline): boolean {
  const isOfTip = sha === request.sha && ref === request.source_branch;
  return request.state === "opened" && isOfTip && id !== request.head_pipeline?.id;
}

export function gateCalls(client: Client): Pick<Forge, "setGate" | "retireGate"> {
  const { api, at } = client;

  async function post(
    commit: string,
    { state, ...fields }: Post,
    place: { ref?: string; pipelineId?: number },
  ) {
    // gitbeaker's type lacks "skipped".
    await api.commits
      .editStatus(at, commit, state as "success", { name: GATE_NAME, ...fields, ...place })
      .catch((error: unknown) => {
        if (statusOf(error) === 409)
          throw new LazyError("forge_unreachable", "GitLab is busy with another status of this commit.");
        // A status that is pending already keeps its description.
        if (state !== "pending" || !/Cannot transition status/.test(errorMessage(error))) throw error;
      });
  }

  const postIn = ({ id, sha, ref }: Pipeline, status: Post) => post(sha, status, { ref, pipelineId: id });

  /** A pipeline that failed or was skipped before any job ran would pass with the gate as its only result. */
  async function mayJoin(pipeline: Pipeline, mustSucceed: boolean): Promise<boolean> {
    if (pipeline.source === "external" && !mustSucceed) return true;
    const jobs = await statusesIn(client, pipeline);
    return jobs.some((job) => !isGate(job) && !["skipped", "manual"].includes(job.status));
  }

  /** A pending status would keep its pipeline running for ever. */
  async function retire(request: MergeRequest, pipelines: Pipeline[], description: string): Promise<void> {
    for (const pipeline of pipelines) {
      if (!["pending", "running"].includes(pipeline.status) || wouldTakeOver(request, pipeline)) continue;
      const jobs = await statusesIn(client, pipeline);
      // An older GitLab takes no "skipped".
      if (jobs.some((job) => isGate(job) && job.status === "pending"))
        await postIn(pipeline, { state: "skipped", description }).catch(fallbackOn([400], null));
    }
  }

  async function pipelinesOf(iid: number): Promise<Pipeline[]> {
    return listOf(pipelineShape, await api.mergeRequests.allPipelines(at, iid, { page: 1, perPage: 100 }));
  }

  async function setGate(commit: string, status: Post): Promise<void> {
    const mustSucceed = (await client.project()).only_allow_merge_if_pipeline_succeeds !== false;
    const place = async (pipeline: Pipeline | null | undefined, ref?: string) => {
      if (pipeline) {
        if (await mayJoin(pipeline, mustSucceed)) await postIn(pipeline, status);
      } else if (!mustSucceed) await post(commit, status, ref ? { ref } : {});
    };
    const requests = (await requestsAt(client, commit)).filter(({ state }) => state === "opened");
    // A merge request's head follows a push only after a while.
    if (!requests.length) return place((await pipelinesOn(client, commit))[0]);
    for (const request of requests) {
      if (request.head_pipeline && isOfTrain(request.head_pipeline)) continue;
      const { iid, source_branch: branch } = request;
      const all = await pipelinesOf(iid);
      const pipeline = (await currentPipeline(client, request)) ?? all.find(({ sha }) => sha === commit);
      await place(pipeline, branch);
      const earlier = all.filter(({ id }) => id !== pipeline?.id);
      await retire(request, earlier, "A later pipeline has Lazy's status.");
    }
  }

  return {
    async setGate(commit, { state, description, url }) {
      const status = {
        state: STATES[state],
        description,
        ...(url.length <= URL_CHARS && { targetUrl: url }),
      };
      await setGate(commit, status);
    },

    async retireGate(iid) {
      const request = await readRequest(client, iid);
      await retire(request, await pipelinesOf(iid), "Lazy no longer follows this merge request.");
    },
  };
}
