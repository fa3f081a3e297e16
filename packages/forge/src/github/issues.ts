import { z } from "zod";
import type { Forge, Issue, IssueComment } from "../forge";
import { line, number, sinceParameter } from "../http/shapes";
import type { Client, Repo } from "./client";
import { comment, datedShape } from "./comments";

const issueShape = datedShape.extend({
  number,
  title: line,
  comments: z.number(),
  labels: z.array(line.or(z.object({ name: line }).transform(({ name }) => name))),
  pull_request: z.unknown().optional(),
});

function issueOf({ number, html_url, title, body, user, comments }: z.infer<typeof issueShape>): Issue {
  return { number, url: html_url, title, body, author: user, hasComments: comments > 0 };
}

type Calls = Pick<
  Forge,
  "listIssueComments" | "readIssue" | "listLabels" | "listOpenIssues" | "readIssueComments"
>;

export function issueCalls({ request, paginate }: Client, at: Repo): Calls {
  const all = { ...at, per_page: 100 };
  return {
    async listIssueComments(since): Promise<IssueComment[]> {
      const recent = { ...all, since: sinceParameter(since) };
      const issues = z.array(issueShape).parse(await paginate("GET /repos/{owner}/{repo}/issues", recent));
      const comments = z
        .array(datedShape)
        .parse(await paginate("GET /repos/{owner}/{repo}/issues/comments", recent));
      const onIssue = (kind: "issue" | "conversation", found: z.infer<typeof datedShape>) => {
        // The URL of a pull request's comment has `/pull/` in place of `/issues/`.
        const issue = Number(/\/issues\/(\d{1,9})(#|$)/.exec(found.html_url)?.[1]);
        return issue
          ? [{ ...comment(kind, found, found.created_at), issue, updatedAt: found.updated_at }]
          : [];
      };
      return [
        ...issues.flatMap((issue) => onIssue("issue", issue)),
        ...comments.flatMap((found) => onIssue("conversation", found)),
      ];
    },

    async readIssue(issue_number) {
      const { data } = await request("GET /repos/{owner}/{repo}/issues/{issue_number}", {
        ...at,
        issue_number,
      });
      return issueOf(issueShape.parse(data));
    },

    async listLabels() {
      const labels = await paginate("GET /repos/{owner}/{repo}/labels", all);
      return z.array(z.object({ name: line }).transform(({ name }) => name)).parse(labels);
    },

    // The filter is a list, so it would take a name with a comma for two labels.
    async listOpenIssues(label) {
      const isFiltered = !label.includes(",");
      const wanted = {
        ...all,
        ...(isFiltered && { labels: label }),
        state: "open",
        sort: "created",
        direction: "asc",
      } as const;
      const found = z.array(issueShape).parse(await paginate("GET /repos/{owner}/{repo}/issues", wanted));
      return found
        .filter(({ pull_request, labels }) => !pull_request && (isFiltered || labels.includes(label)))
        .map(issueOf);
    },

    async readIssueComments(issue_number) {
      const found = await paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
        ...all,
        issue_number,
      });
      return z
        .array(datedShape)
        .parse(found)
        .map((one) => comment("conversation", one, one.created_at));
    },
  };
}
