import type { ForgeCheck, ForgeComment, Mergeability } from "@lazy/core/forge/facts";
import { visibleText } from "@lazy/core/forge/outside-text";
import type { PullView } from "@lazy/core/forge/views";
import type { Prisma } from "@lazy/db/client";
import { wordsOf } from "@lazy/forge/forges";

const COMMENTS_SHOWN = 200;

export const LATEST_PULL = {
  orderBy: { createdAt: "desc" },
  take: 1,
  include: {
    comments: {
      orderBy: [{ createdAt: "asc" }, { key: "asc" }],
      take: -COMMENTS_SHOWN,
      include: { note: { select: { heardInTurn: true } } },
    },
  },
} satisfies Prisma.Task$pullsArgs;

/** An agent is not shown the text of an ignored comment. */
export function pullView(
  row: Prisma.PullRequestGetPayload<typeof LATEST_PULL>,
  isForPerson: boolean,
): PullView {
  const { number, url, state, head, problem } = row;
  return {
    forge: wordsOf(row.forge),
    number,
    url,
    state,
    head,
    mergeability: row.mergeability as Mergeability,
    checks: (row.checks as ForgeCheck[]).map(({ key: _, ...check }) => check),
    comments: row.comments.map((comment) => ({
      id: comment.key,
      kind: comment.kind as ForgeComment["kind"],
      author: comment.author,
      body: isForPerson || !comment.ignored ? visibleText(comment.body) : "",
      url: comment.url,
      path: comment.path,
      line: comment.line,
      created_at: comment.createdAt.toISOString(),
      ignored: comment.ignored,
      delivered_in_turn: comment.note?.heardInTurn ?? null,
      answered: comment.answered,
    })),
    problem,
    read_at: row.readAt?.toISOString() ?? null,
  };
}
