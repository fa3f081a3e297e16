import { z } from "zod";
import type { Forge } from "../forge";
import { errorMessage, statusOf } from "../http/failures";
import { sha } from "../http/shapes";
import { onlyBy } from "../no-method";
import type { Client, Repo } from "./client";
import { listedPull, listedPullShape } from "./list-pulls";
import { enqueue } from "./merge-queue";
import { readRules } from "./rules";
import { readStanding } from "./standing";

const allowed = z.boolean().default(true);
const methodsShape = z
  .object({ allow_squash_merge: allowed, allow_merge_commit: allowed, allow_rebase_merge: allowed })
  .transform((found) => ({
    squash: found.allow_squash_merge,
    merge: found.allow_merge_commit,
    rebase: found.allow_rebase_merge,
  }));

export function mergeCalls(client: Client, at: Repo): Pick<Forge, "mergePull"> {
  const { request } = client;
  const read = async (pull_number: number) => {
    const { data } = await request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number });
    return listedPull(listedPullShape.parse(data));
  };

  return {
    async mergePull(pull_number, { head, title, message, methods }) {
      const rules = await readRules(client, at, (await read(pull_number)).target);
      const standing = rules && (await readStanding(client, at, pull_number));
      if (standing?.queue) {
        const { method } = standing.queue;
        if (method && !methods.some((one) => one === method))
          return onlyBy(methods, `The merge queue's method is ${method}. Change that in the branch's rules.`);
        const refusal = !standing.isQueued && (await enqueue(client, standing.id, head));
        // Whoever queued it before may have queued another head.
        if ((refusal || standing.isQueued) && (await read(pull_number)).head !== head)
          return { kind: "moved" };
        return refusal ? { kind: "refused", words: refusal.words } : { kind: "queued" };
      }

      const allows = methodsShape.parse((await request("GET /repos/{owner}/{repo}", at)).data);
      if (rules?.isLinear || standing?.classic?.requiresLinearHistory) allows.merge = false;
      const merge_method = methods.find(
        (method) => allows[method] && (rules?.methods ?? []).every((some) => some.includes(method)),
      );
      if (!merge_method)
        return onlyBy(methods, `Allow that in the repository's settings${rules ? " and rules" : ""}.`);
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
