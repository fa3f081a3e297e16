import { LazyError } from "@lazy/core/errors";
import { z } from "zod";
import type { Forge, Issue, IssueComment } from "../forge";
import { line, link, number, text, time } from "../http/shapes";
import { withBotKnown } from "./access";
import { type Client, FULL_PAGES, ifDisabled, listOf } from "./client";
import { readNotes, readNotesAsOf, touchedSince } from "./discussions";
import { account } from "./shapes";

const issueShape = z.object({
  iid: number,
  web_url: link,
  title: line,
  description: text,
  author: account,
  confidential: z.boolean(),
  labels: z.array(line),
  user_notes_count: z.number(),
  created_at: time,
  updated_at: time,
});

type Found = z.infer<typeof issueShape>;

export const issueKey = (iid: number): string => `issue-${iid}`;

function issueOf({ iid, web_url, title, description, author, user_notes_count }: Found): Issue {
  return { number: iid, url: web_url, title, body: description, author, hasComments: user_notes_count > 0 };
}

type Calls = Pick<
  Forge,
  "listIssueComments" | "readIssue" | "listLabels" | "listOpenIssues" | "readIssueComments"
>;

/** A confidential issue is never read: its text would reach a merge request that everyone can see. */
export function issueCalls(client: Client): Calls {
  const { api, at } = client;

  async function list(filter: object): Promise<Found[]> {
    const wanted = { projectId: at, confidential: false, ...filter, ...FULL_PAGES };
    const rows = await api.issues.all(wanted).catch(ifDisabled(client, "issues", []));
    return listOf(issueShape, rows).filter(({ confidential }) => !confidential);
  }

  return {
    async listIssueComments(since) {
      const comments: IssueComment[] = [];
      for (const found of await list(touchedSince(since))) {
        const { iid: issue, updated_at: updatedAt } = found;
        comments.push({
          ...{ key: issueKey(issue), kind: "issue", issue, url: found.web_url, body: found.description },
          ...{ createdAt: found.created_at, updatedAt, thread: null, place: null },
          author: await withBotKnown(client, found.author),
        });
        const notes = found.user_notes_count ? await readNotesAsOf(client, { issue }, updatedAt) : [];
        comments.push(...notes.map((note) => ({ ...note, issue })));
      }
      return comments.filter(({ updatedAt }) => Date.parse(updatedAt) >= since.getTime());
    },

    async readIssue(iid) {
      const found = issueShape.parse(await api.issues.show(iid, { projectId: at }));
      if (!found.confidential) return issueOf(found);
      throw new LazyError(
        "invalid",
        `#${iid} is confidential, so Lazy does not read it. Create a task in Lazy.`,
      );
    },

    listLabels: async () =>
      listOf(z.object({ name: line }), await api.labels.all(at, FULL_PAGES)).map(({ name }) => name),

    async listOpenIssues(label) {
      const found = await list({ labels: label, state: "opened", orderBy: "created_at", sort: "asc" });
      // To GitLab the names "Any" and "None" are wildcards.
      return found.filter(({ labels }) => labels.includes(label)).map(issueOf);
    },

    readIssueComments: (issue) => readNotes(client, { issue }),
  };
}
