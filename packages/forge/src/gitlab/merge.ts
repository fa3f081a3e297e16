import type { Forge, Merge } from "../forge";
import { errorMessage, statusOf } from "../http/failures";
import { onlyBy } from "../no-method";
import type { Client } from "./client";
import { readRequest } from "./pipelines";
import { type MergeRequest, requestShape } from "./shapes";

/** A fast-forward makes no merge commit: the target moves to the squashed commit, or to the head. */
export function mergedCommit(request: MergeRequest): string | null {
  return request.merge_commit_sha ?? request.squash_commit_sha ?? request.sha;
}

const refused = (words: string): Merge => ({ kind: "refused", words });

/** The project's settings choose between a merge commit and a fast-forward. A request chooses only whether to squash. */
export function mergeCalls(client: Client): Pick<Forge, "mergePull" | "dequeuePull"> {
  const { api, at } = client;

  async function explain(iid: number, error: unknown): Promise<Merge> {
    const status = statusOf(error) ?? 0;
    if (status === 409 && /SHA/.test(errorMessage(error))) return { kind: "moved" };
    if (![400, 401, 405, 406, 409, 422].includes(status)) throw error;
    // This throws if a 401 was about the token.
    const request = await readRequest(client, iid);
    if (status === 401)
      return refused(
        `Lazy's token may not merge into ${request.target_branch}. Allow that under Settings → Repository → Protected branches.`,
      );
    const { detailed_merge_status: standing, merge_error: detail } = request;
    if (standing !== "mergeable") return refused(`Its merge status is ${standing}. Its page says more.`);
    return refused(errorMessage(status === 422 && detail ? new Error(detail) : error));
  }

  return {
    // A place on a train is one kind of auto-merge.
    dequeuePull: async (iid) => void (await api.mergeRequests.cancelOnPipelineSuccess(at, iid)),

    async mergePull(iid, { head: sha, title, message, methods }) {
      const { squash_option: option, merge_trains_enabled: hasTrains } = await client.project();
      const method = methods.find((one) => option !== (one === "squash" ? "never" : "always"));
      if (!method) return onlyBy(methods, "Allow that under Settings → Merge requests.");
      const squash = method === "squash";
      // The merge ignores `squash: false`, and goes by the merge request's own box.
      if (!squash && (await readRequest(client, iid)).squash)
        await api.mergeRequests.edit(at, iid, { squash });
      const text = [title, message].filter(Boolean).join("\n\n");
      try {
        // A plain merge would go past the train.
        if (hasTrains) {
          await api.mergeTrains.addMergeRequest(at, iid, { sha, squash });
          return { kind: "queued" };
        }
        // A squash gets a merge commit too, unless the project fast-forwards.
        const words = squash
          ? { squashCommitMessage: text, mergeCommitMessage: title }
          : { mergeCommitMessage: text };
        const request = requestShape.parse(await api.mergeRequests.merge(at, iid, { sha, squash, ...words }));
        // An older GitLab answers 200 to a merge that failed.
        if (request.state !== "merged")
          return refused(errorMessage(new Error(request.merge_error || "It gave no reason")));
        return { kind: "merged", commit: mergedCommit(request) ?? sha };
      } catch (error) {
        return explain(iid, error);
      }
    },
  };
}
