import { refusalOf } from "./api-client";
import { startByHand, type TaskName, takeTurn } from "./hand-runner";
import type { TestServer } from "./test-server";

const USAGE = {
  model: "claude-sonnet-4-5",
  requests: 1,
  input_tokens: 1000,
  output_tokens: 100,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
};

/** A task with spend, a reviewer's finding, a comment on a line, a viewed file and a refused feedback. */
export async function reviewedTask(server: TestServer, project: string): Promise<TaskName> {
  const { api } = server;
  const fields = { code: "reviewed", review: "separate", review_auto_fix: false };
  const { name, run } = await startByHand(server, project, fields);
  await run.commit({ "total.txt": "one\ntwo\n" });
  await refusalOf(api.tasks.unblock.mutate({ ...name, feedback: "Typed too early" }));
  await run.tools.call("lazy_final");
  await run.save();
  await run.next({ kind: "completed", report: "Added the total." }, { usage: [USAGE] });

  const reviewer = (await takeTurn(server)).run;
  await reviewer.tools.call("lazy_review_verdict", {
    verdict: "needs_work",
    findings: [{ severity: "high", title: "It counts twice", file: "total.txt", line: 2 }],
    security: "Fine.",
    data_integrity: "Fine.",
  });
  await reviewer.finish();

  const { head } = await api.tasks.show.query(name);
  const place = { ...name, path: "total.txt" };
  await api.changes.saveComment.mutate({
    ...place,
    side: "new",
    commit: head,
    from: 1,
    to: 2,
    text: "Why two?",
  });
  await api.changes.markViewed.mutate({ ...place, version: "first" });
  return name;
}
