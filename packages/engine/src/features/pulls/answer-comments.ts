import type { ForgeComment } from "@lazy/core/forge/facts";
import { answerText } from "@lazy/core/forge/pull-text";
import { branchOf } from "../../branches/branch-of";
import { unlessRefused } from "../../connections/open-forge";
import { marked, purposeOf } from "./own-comments";
import type { OpenPullContext } from "./pull-context";

/**
 * Replies in a comment's thread, once the turn that read it has ended and is pushed.
 * The main conversation counts as one thread.
 */
export async function answerComments(context: OpenPullContext, all: ForgeComment[]): Promise<void> {
  const { engine, forge, link, task, pull, row, url } = context;
  const waiting = await engine.db.pullComment.findMany({
    where: { pullId: row.id, answered: false, note: { heardInTurn: { not: null } } },
    include: { note: { select: { heardInTurn: true } } },
    orderBy: { createdAt: "asc" },
  });
  if (!waiting.length) return;
  const turns = await engine.db.turn.findMany({
    where: { taskId: task.id },
    select: { sequence: true, kind: true, ending: true, report: true, headBefore: true },
    orderBy: { sequence: "asc" },
  });
  const latest = turns.at(-1);
  if (row.pushedHead !== (latest?.ending ? branchOf(task).head : latest?.headBefore)) return;

  // A crashed turn continues in the next one, so it does not count as ended.
  const ended = turns.filter(({ kind, ending }) => kind === "work" && ending && ending !== "crashed");
  const posted = new Set(all.map((comment) => purposeOf(link, comment)));
  for (const thread of new Set(waiting.map((comment) => comment.thread))) {
    const inThread = waiting.filter((comment) => comment.thread === thread);
    const readIn = (comment: (typeof waiting)[number]) => comment.note?.heardInTurn ?? 0;
    const turn = ended.find(({ sequence }) => sequence >= Math.min(...inThread.map(readIn)));
    if (!turn) continue;
    const read = inThread.filter((comment) => readIn(comment) <= turn.sequence);
    // A thread's id may hold a file's name, and a space in it would break the marker.
    const purpose = `answer/${task.code}/${turn.sequence}/${encodeURIComponent(thread ?? "conversation")}`;
    if (!posted.has(purpose)) {
      const words = [...new Set(read.flatMap(({ answer }) => answer ?? turn.report ?? []))].join("\n\n");
      const headAfter =
        turns.find(({ sequence }) => sequence > turn.sequence)?.headBefore ?? branchOf(task).head;
      const text = answerText({
        ...turn,
        url,
        words,
        to: thread === null ? undefined : read.at(-1),
        head: headAfter === turn.headBefore ? null : headAfter,
      });
      await forge.postComment({ pull: pull.number }, marked(purpose, text), thread).catch(unlessRefused);
      context.did.push("Answered a comment.");
    }
    await engine.db.pullComment.updateMany({
      where: { pullId: row.id, key: { in: read.map(({ key }) => key) } },
      data: { answered: true },
    });
  }
}
