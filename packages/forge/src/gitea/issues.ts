import { z } from "zod";
import type { Forge, Issue, IssueComment } from "../forge";
import { fallbackOn } from "../http/failures";
import { line, number, sinceParameter } from "../http/shapes";
import type { Client } from "./client";
import { listConversation } from "./comments";
import { commentOf, writtenShape } from "./shapes";

// To Gitea every pull request is an issue too.

const labelShape = z.object({ name: line }).transform(({ name }) => name);

const issueShape = writtenShape.extend({
  number,
  title: line,
  comments: z.number(),
  labels: z.array(labelShape),
  pull_request: z.unknown().optional(),
});

/** The address is empty for a comment on a pull request. */
const commentShape = writtenShape.extend({ issue_url: z.string() });

function issueOf({ number, html_url, title, body, user, comments }: z.infer<typeof issueShape>): Issue {
  return { number, url: html_url, title, body, author: user, hasComments: comments > 0 };
}

type Calls = Pick<
  Forge,
  | "listIssueComments"
  | "readIssue"
  | "listLabels"
  | "listOpenIssues"
  | "readIssueComments"
  | "listChangedPulls"
  | "kindOf"
>;

export function issueCalls(client: Client, owner: string): Calls {
  const { read, list } = client;
  const find = (index: number) => read(issueShape, "GET {repo}/issues/{index}", { index });
  const listIssues = (filter: Record<string, unknown>) => list(issueShape, "GET {repo}/issues", filter);
  return {
    async listIssueComments(after): Promise<IssueComment[]> {
      const since = sinceParameter(after);
      // A repository whose issues are turned off has none to list, but its pull requests can still be read.
      const issues = await listIssues({ type: "issues", state: "open", since }).catch(fallbackOn([404], []));
      const comments = await list(commentShape, "GET {repo}/issues/comments", { since });
      return [
        ...issues.map((one) => ({
          ...commentOf("issue", one),
          issue: one.number,
          updatedAt: one.updated_at,
        })),
        ...comments.flatMap((one) => {
          const issue = Number(/\/(\d{1,9})$/.exec(one.issue_url)?.[1]);
          return issue ? { ...commentOf("conversation", one), issue, updatedAt: one.updated_at } : [];
        }),
      ];
    },

    async listChangedPulls(since) {
      const pulls = await listIssues({ type: "pulls", state: "all", since: sinceParameter(since) });
      return pulls.map(({ number, updated_at }) => ({ number, updatedAt: updated_at }));
    },

    async kindOf(index) {
      const found = await find(index).catch(fallbackOn([404], null));
      return found && (found.pull_request ? "pull" : "issue");
    },

    readIssue: async (index) => issueOf(await find(index)),
    readIssueComments: (index) => listConversation(client, index),

    // An organisation's labels serve all its repositories. A person's repository has none, and answers 404.
    async listLabels() {
      const shared = await list(labelShape, "GET /orgs/{owner}/labels", { owner }).catch(
        fallbackOn([403, 404], []),
      );
      return [...new Set([...(await list(labelShape, "GET {repo}/labels")), ...shared])];
    },

    // Gitea drops a filter that it cannot match, as for an organisation's label, and lists every issue.
    async listOpenIssues(label) {
      const found = await listIssues({
        type: "issues",
        state: "open",
        ...(!label.includes(",") && { labels: label }),
      });
      const labelled = found.filter(({ labels }) => labels.includes(label));
      return labelled.map(issueOf).sort((one, other) => one.number - other.number);
    },
  };
}
