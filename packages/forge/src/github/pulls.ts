import { isLazyError } from "@lazy/core/errors";
import type { Mergeability, Pull } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { withForgeErrors } from "../http/failures";
import { number, sha, text } from "../http/shapes";
import type { Client, Repo } from "./client";
import { listedPull, listedPullShape } from "./list-pulls";
import { readRules } from "./rules";
import { account } from "./shapes";
import { GITHUB } from "./site";
import { readStanding } from "./standing";
import { findUnmet } from "./unmet";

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
  updated_at: z.string(),
});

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

type Calls = Pick<Forge, "findPull" | "openPull" | "readPull" | "editPull">;

export function pullCalls(client: Client, at: Repo, listChecks: Forge["listChecks"]): Calls {
  const { request } = client;

  /** What the target's rules add to REST's account of an open pull request. */
  async function underRules(pull: Pull, updatedAt: string, thorough: boolean): Promise<Partial<Pull>> {
    const isBlocked = pull.mergeability === "blocked";
    const rules = (thorough || isBlocked) && (await readRules(client, at, pull.target));
    if (!rules) return {};
    const standing = thorough ? await readStanding(client, at, pull.number) : null;
    if (standing?.isQueued || standing?.isMerged) return { mergeability: "queued" };
    const { leftQueue } = standing ?? {};
    if (!isBlocked) return { leftQueue };
    const version = [pull.url, pull.head, updatedAt].join(" ");
    // The detail is a help, so a token that may not read it still learns that the merge is blocked.
    const found = await withForgeErrors(GITHUB.name, () =>
      findUnmet(client, at, listChecks, { pull, rules, version, standing }),
    ).catch((error: unknown) => {
      if (!isLazyError(error, "forge_refused")) throw error;
    });
    // The queue itself may be all that blocks a direct merge. It refuses whatever else is lacking, even to an admin.
    if (found?.hasQueue && !found.unmet.length) return { leftQueue, mergeability: "ready" };
    return { leftQueue, unmet: found?.unmet };
  }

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

    async readPull(pull_number, depth): Promise<Pull> {
      const answer = await request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number });
      const pull = pullShape.parse(answer.data);
      const read: Pull = {
        ...listedPull(pull),
        state: pull.merged ? "merged" : pull.state,
        body: pull.body,
        targetHead: pull.base.sha,
        mergeability: mergeabilityOf(pull),
        merged: pull.merged
          ? { commit: pull.merge_commit_sha ?? null, by: pull.merged_by.id ? pull.merged_by : null }
          : null,
      };
      if (read.state !== "open") return read;
      return { ...read, ...(await underRules(read, pull.updated_at, depth?.thorough ?? false)) };
    },

    async editPull(pull_number, { body, target, close }) {
      const edit = { body, base: target, state: close && ("closed" as const) };
      await request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number, ...edit });
    },
  };
}
