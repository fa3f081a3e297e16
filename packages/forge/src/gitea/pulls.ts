import { LazyError } from "@lazy/core/errors";
import { GATE_NAME, type ListedPull, type Pull } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge, Merge, MergeMethod } from "../forge";
import { errorMessage, statusOf } from "../http/failures";
import { line, link, number, sha, text } from "../http/shapes";
import { onlyBy } from "../no-method";
import type { Client } from "./client";
import { unmetRules } from "./protection";
import { account, repositoryShape } from "./shapes";

/** Once a branch is deleted its `ref` becomes `refs/pull/N/head`, and only `label` still has its name. */
const side = z.object({ label: z.string(), sha: sha.or(z.literal("")), repo_id: z.number() });

const pullShape = z.object({
  number,
  html_url: link,
  title: line,
  body: text,
  user: account,
  head: side,
  base: side,
  state: z.enum(["open", "closed"]),
  draft: z.boolean().optional(),
  mergeable: z.boolean(),
  merged: z.boolean(),
  merged_by: account,
  merge_commit_sha: sha.nullish(),
});

type Found = z.infer<typeof pullShape>;

function listedPull({ number, html_url, title, user, head, base }: Found): ListedPull {
  return {
    number,
    url: html_url,
    title: title.replace(/^(WIP:|\[WIP\])\s*/i, ""),
    author: user,
    branch: head.label,
    head: head.sha,
    // One that was pushed to `refs/for/` has no branch, and any reader may make it.
    isFork: head.repo_id !== base.repo_id || !head.label,
    target: base.label,
  };
}

/** Gitea's styles for each method, with the setting that allows them. */
const STYLES = {
  squash: [["squash", "allow_squash_merge"]],
  merge: [["merge", "allow_merge_commits"]],
  rebase: [
    ["rebase", "allow_rebase"],
    ["rebase-merge", "allow_rebase_explicit"],
    ["fast-forward-only", "allow_fast_forward_only_merge"],
  ],
} as const satisfies Record<MergeMethod, unknown>;

function refusalOf(error: unknown): Merge {
  const [status, words] = [statusOf(error), errorMessage(error)];
  // Gitea checks a pull request again after each push and each status that passes, Lazy's own included.
  if (status === 405 && /try again later/i.test(words))
    throw new LazyError("forge_unreachable", "Gitea is still checking whether it can merge.");
  if (status === 409 && /out of date/i.test(words)) return { kind: "moved" };
  if (status === 405 || status === 409) return { kind: "refused", words };
  throw error;
}

type Calls = Pick<Forge, "findPull" | "listPulls" | "openPull" | "readPull" | "editPull" | "mergePull">;

export function pullCalls(client: Client): Calls {
  const { send, read, list } = client;
  const listPulls = async () =>
    (await list(pullShape, "GET {repo}/pulls", { state: "open" })).map(listedPull);
  const find = (index: number) => read(pullShape, "GET {repo}/pulls/{index}", { index });

  async function mergeabilityOf(pull: Found): Promise<Pick<Pull, "mergeability" | "unmet">> {
    if (pull.draft) return { mergeability: "draft" };
    // False means a conflict or a check that is under way. Lazy finds a conflict by its own merge.
    if (pull.state !== "open" || !pull.mergeable) return { mergeability: "unknown" };
    const all = await unmetRules(client, listedPull(pull));
    const unmet = all.filter((rule) => rule.kind !== "check" || rule.name !== GATE_NAME);
    return { mergeability: all.length ? "blocked" : "ready", unmet };
  }

  return {
    listPulls,

    // The list has no filter for a branch.
    findPull: async (branch) =>
      (await listPulls()).find((pull) => !pull.isFork && pull.branch === branch)?.number ?? null,

    async openPull({ branch, target, title, body, draft }) {
      const fields = { head: branch, base: target, title: draft ? `WIP: ${title}` : title, body };
      return (await read(z.object({ number }), "POST {repo}/pulls", fields)).number;
    },

    async readPull(index): Promise<Pull> {
      const pull = await find(index);
      return {
        ...listedPull(pull),
        state: pull.merged ? "merged" : pull.state,
        body: pull.body,
        targetHead: pull.base.sha,
        ...(await mergeabilityOf(pull)),
        merged: pull.merged
          ? { commit: pull.merge_commit_sha ?? null, by: pull.merged_by.id ? pull.merged_by : null }
          : null,
      };
    },

    async editPull(index, { body, target, close }) {
      await send("PATCH {repo}/pulls/{index}", { index, body, base: target, state: close && "closed" });
    },

    async mergePull(index, { head, title, message, methods }) {
      const allows = await read(repositoryShape, "GET {repo}");
      const [style] = methods.flatMap((method) => [...STYLES[method]]).find(([, key]) => allows[key]) ?? [];
      if (!style) return onlyBy(methods, "Allow that in the repository's settings.");
      const merge = {
        index,
        Do: style,
        head_commit_id: head,
        MergeTitleField: title,
        MergeMessageField: message,
      };
      const refusal = await send("POST {repo}/pulls/{index}/merge", merge).then(() => null, refusalOf);
      // The answer is empty.
      return refusal ?? { kind: "merged", commit: sha.parse((await find(index)).merge_commit_sha) };
    },
  };
}
