import type { ListedPull } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { fallbackOn } from "../http/failures";
import { id, line, link, number, sha, sinceParameter, time } from "../http/shapes";
import type { Client, Repo } from "./client";
import { account } from "./shapes";

export const listedPullShape = z.object({
  number,
  html_url: link,
  title: line,
  user: account,
  // The repository is null for a fork that has been deleted.
  head: z.object({ sha, ref: z.string(), repo: z.object({ id }).nullable() }),
  base: z.object({ sha, ref: line, repo: z.object({ id }) }),
});

export function listedPull(pull: z.infer<typeof listedPullShape>): ListedPull {
  const { head, base } = pull;
  return {
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    author: pull.user,
    branch: head.ref,
    head: head.sha,
    isFork: head.repo?.id !== base.repo.id,
    target: base.ref,
  };
}

/** To GitHub every pull request is an issue too. */
const issueShape = z.object({ number, updated_at: time, pull_request: z.unknown().optional() });

type Calls = Pick<Forge, "listPulls" | "listChangedPulls" | "kindOf">;

export function pullListCalls({ request, paginate }: Client, at: Repo): Calls {
  const all = { ...at, per_page: 100 };
  return {
    async listPulls() {
      const pulls = await paginate("GET /repos/{owner}/{repo}/pulls", { ...all, state: "open" });
      return z.array(listedPullShape).parse(pulls).map(listedPull);
    },

    // The list of pull requests has no `since`.
    async listChangedPulls(since) {
      const recent = { ...all, state: "all", since: sinceParameter(since) } as const;
      return z
        .array(issueShape)
        .parse(await paginate("GET /repos/{owner}/{repo}/issues", recent))
        .filter(({ pull_request }) => pull_request)
        .map((pull) => ({ number: pull.number, updatedAt: pull.updated_at }));
    },

    async kindOf(issue_number) {
      const answer = await request("GET /repos/{owner}/{repo}/issues/{issue_number}", {
        ...at,
        issue_number,
      }).catch(fallbackOn([404, 410], null));
      return answer && (issueShape.parse(answer.data).pull_request ? "pull" : "issue");
    },
  };
}
