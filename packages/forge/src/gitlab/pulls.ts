import { LazyError } from "@lazy/core/errors";
import type { ListedPull, Pull } from "@lazy/core/forge/facts";
import { withoutQuickActions } from "@lazy/core/forge/outside-text";
import { z } from "zod";
import type { Forge } from "../forge";
import { fallbackOn } from "../http/failures";
import { number } from "../http/shapes";
import { readBranch } from "./access";
import { type Client, FULL_PAGES, ifDisabled, listOf, nullIfMissing } from "./client";
import { mergedCommit } from "./merge";
import { mergeabilityOf, unmetBy } from "./mergeability";
import { currentPipeline, isGate, readRequest, statusesIn } from "./pipelines";
import { isFork, type ListedRequest, listedRequestShape, type MergeRequest } from "./shapes";

const TITLE_CHARS = 255;

function listedPull(request: ListedRequest, head: string): ListedPull {
  const { iid, web_url: url, title, author, source_branch: branch, target_branch: target } = request;
  return { number: iid, url, title, author, branch, head, isFork: isFork(request), target };
}

/** GitLab knows a draft only by its title, so a title that begins like a draft's gets a word joiner. */
function titleOf(title: string, isDraft: boolean): string {
  const whole = isDraft ? `Draft: ${title}` : title.replace(/^(\s*[[(]?d)(?=raft[\]):])/i, "$1\u2060");
  return [...whole].slice(0, TITLE_CHARS).join("");
}

type Calls = Pick<Forge, "findPull" | "listPulls" | "kindOf" | "openPull" | "readPull" | "editPull">;

export function pullCalls(client: Client): Calls {
  const { api, at } = client;

  async function listOpen(filter: { sourceBranch?: string }): Promise<ListedRequest[]> {
    const rows = await api.mergeRequests.all({ projectId: at, state: "opened", ...filter, ...FULL_PAGES });
    return listOf(listedRequestShape, rows);
  }

  /** A plain auto-merge sets the same flag. An edition without merge trains answers 403 or 404. */
  async function isOnTrain({ iid, state, merge_when_pipeline_succeeds }: MergeRequest): Promise<boolean> {
    if (!["opened", "locked"].includes(state) || !merge_when_pipeline_succeeds) return false;
    const car = await api.mergeTrains.showStatus(at, iid).catch(fallbackOn([403, 404], null));
    return car !== null && !z.object({ status: z.string() }).parse(car).status.endsWith("merged");
  }

  const tipOf = async (branch: string) => (await readBranch(client, branch))?.commit.id;

  return {
    async findPull(branch) {
      const requests = await listOpen({ sourceBranch: branch });
      return requests.find((request) => request.source_branch === branch && !isFork(request))?.iid ?? null;
    },

    listPulls: async () =>
      (await listOpen({})).flatMap((request) => (request.sha ? listedPull(request, request.sha) : [])),

    async kindOf(iid) {
      if (await api.mergeRequests.show(at, iid).catch(nullIfMissing)) return "pull";
      const issue = api.issues.show(iid, { projectId: at }).catch(ifDisabled(client, "issues", null));
      return (await issue.catch(nullIfMissing)) && "issue";
    },

    async openPull({ branch, target, title, body, draft }) {
      const description = withoutQuickActions(body);
      const made = await api.mergeRequests.create(at, branch, target, titleOf(title, draft), { description });
      return z.object({ iid: number }).parse(made).iid;
    },

    async readPull(iid): Promise<Pull> {
      const request = await readRequest(client, iid);
      const head = request.sha ?? (await tipOf(request.source_branch));
      if (!head) throw new LazyError("forge_refused", `!${iid} has no commits. Push its branch first.`);
      const state = request.state === "opened" || request.state === "locked" ? "open" : request.state;
      const isQueued = await isOnTrain(request);
      const pipeline = state === "open" && !isQueued ? await currentPipeline(client, request) : null;
      const jobs = pipeline ? await statusesIn(client, pipeline) : [];
      return {
        ...listedPull(request, head),
        state,
        body: request.description,
        targetHead: request.diff_refs?.start_sha ?? (await tipOf(request.target_branch)) ?? head,
        mergeability: isQueued ? "queued" : mergeabilityOf(request, jobs),
        unmet: unmetBy(request, jobs),
        merged: state === "merged" ? { commit: mergedCommit(request), by: request.merge_user ?? null } : null,
        lacksGate: state === "open" && !isQueued && !jobs.some(isGate),
      };
    },

    // People's part of a description is sent with Lazy's token too, so it must run no quick action either.
    async editPull(iid, { body, target, close }) {
      await api.mergeRequests.edit(at, iid, {
        ...(body !== undefined && { description: withoutQuickActions(body) }),
        ...(target && { targetBranch: target }),
        ...(close && { stateEvent: "close" }),
      });
    },
  };
}
