import type { Mergeability, Pull } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { errorMessage, statusOf } from "../http/failures";
import { number, sha, text } from "../http/shapes";
import type { Client, Repo } from "./client";
import { listedPull, listedPullShape } from "./list-pulls";
import { account } from "./shapes";

const numbered = z.object({ number });

const pullShape = listedPullShape.extend({
  state: z.enum(["open", "closed"]),
  draft: z.boolean().optional(),
  merged: z.boolean(),
  merged_by: account,
  merge_commit_sha: sha.nullish(),
  mergeable: z.boolean().nullable(),
  mergeable_state: z.string(),
  body: text,
});

const allowed = z.boolean().default(true);
const methodsShape = z.object({
  allow_squash_merge: allowed,
  allow_merge_commit: allowed,
  allow_rebase_merge: allowed,
});
const ALLOWED_BY = {
  squash: "allow_squash_merge",
  merge: "allow_merge_commit",
  rebase: "allow_rebase_merge",
} as const;

function mergeabilityOf({
  draft,
  mergeable,
  mergeable_state: state,
}: z.infer<typeof pullShape>): Mergeability {
  if (mergeable === false) return "conflict";
  if (draft) return "draft";
  if (mergeable === null || state === "unknown") return "unknown";
  if (state === "behind") return "behind";
  // `unstable` means that only checks which are not required have failed.
  return ["clean", "unstable", "has_hooks"].includes(state) ? "ready" : "blocked";
}

type Calls = Pick<Forge, "findPull" | "openPull" | "readPull" | "editPull" | "mergePull">;

export function pullCalls({ request }: Client, at: Repo): Calls {
  return {
    async findPull(branch) {
      const head = `${at.owner}:${branch}`;
      const { data } = await request("GET /repos/{owner}/{repo}/pulls", { ...at, state: "open", head });
      // GitHub drops a filter that it cannot read, and lists them all.
      const pulls = z.array(numbered.extend({ head: z.object({ label: z.string() }) })).parse(data);
      return pulls.find((pull) => pull.head.label.toLowerCase() === head.toLowerCase())?.number ?? null;
    },

    async openPull({ branch, target, title, body, draft }) {
      const fields = { ...at, head: branch, base: target, title, body, draft };
      return numbered.parse((await request("POST /repos/{owner}/{repo}/pulls", fields)).data).number;
    },

    async readPull(pull_number): Promise<Pull> {
      const answer = await request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number });
      const pull = pullShape.parse(answer.data);
      return {
        ...listedPull(pull),
        state: pull.merged ? "merged" : pull.state,
        body: pull.body,
        targetHead: pull.base.sha,
        mergeability: mergeabilityOf(pull),
        merged: pull.merged
          ? { commit: pull.merge_commit_sha ?? null, by: pull.merged_by.id ? pull.merged_by : null }
          : null,
      };
    },

    async editPull(pull_number, { body, target, close }) {
      const edit = { body, base: target, state: close && ("closed" as const) };
      await request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number, ...edit });
    },

    async mergePull(pull_number, { head, title, message, methods }) {
      const allows = methodsShape.parse((await request("GET /repos/{owner}/{repo}", at)).data);
      const merge_method = methods.find((method) => allows[ALLOWED_BY[method]]);
      if (!merge_method)
        return {
          kind: "refused",
          words: `These commits can land only by ${methods.join(" or ")}. Allow that in the repository's settings.`,
        };
      try {
        const { data } = await request("PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge", {
          ...at,
          pull_number,
          sha: head,
          commit_title: title,
          commit_message: message,
          merge_method,
        });
        return { kind: "merged", commit: z.object({ sha }).parse(data).sha };
      } catch (error) {
        if (statusOf(error) === 409) return { kind: "moved" };
        if (statusOf(error) === 405) return { kind: "refused", words: errorMessage(error) };
        throw error;
      }
    },
  };
}
