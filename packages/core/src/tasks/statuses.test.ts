import { expect, test } from "vitest";
import { actionsFor } from "./statuses";

const PARKED = "unblock resume ask sync review check pair comment edit reparent submit accept reject close";

// biome-ignore format: one row a case
test.each([
  ["a task in the backlog can be started, but has no work to reject", "backlog", "start comment edit reparent close"],
  ["a working task can be stopped, and gets no second turn", "working", "stop comment edit reparent reject close"],
  ["a blocked task can go on, be accepted or be given up", "blocked", PARKED],
  ["a task in conflict is like a blocked one", "conflict", PARKED],
  ["a submitted task is like a blocked one", "submitted", PARKED],
  ["an interrupted task must go on or be stopped before its work is judged", "interrupted", "unblock resume ask sync stop comment edit reparent reject close"],
  ["a task that someone pairs on takes only notes and edits", "pairing", "comment edit"],
  ["a merging task takes only notes", "merging", "comment"],
  ["an accepted task can be reopened", "complete", "comment reopen"],
  ["a closed task can be reopened", "abandoned", "comment reopen"],
])("%s", (_name, status, actions) => {
  expect(actionsFor({ status }).toSorted()).toEqual(actions.split(" ").sort());
});

// biome-ignore format: one row a case
test.each([
  ["a parked cluster can be stopped, since a new child would wake it", { status: "blocked", type: "cluster" }, ["stop"]],
  ["so can a task with an open pull request", { status: "submitted", pullState: "open" }, ["stop"]],
  ["so can a task whose pull request is being opened", { status: "conflict", pullState: "opening" }, ["stop"]],
  ["so can a task that a spend limit halted", { status: "blocked", spentBudget: "limits.max_task_usd" }, ["stop"]],
  ["a task out of turns cannot, since it waits for a person", { status: "blocked", spentBudget: "daemon.max_auto_turns" }, []],
  ["a parked task that nothing could wake cannot", { status: "blocked", type: "fix", pullState: null }, []],
  ["a cluster in the backlog cannot", { status: "backlog", type: "cluster" }, []],
  ["a merging task cannot, whatever its pull request", { status: "merging", pullState: "open" }, []],
])("%s", (_name, task, further) => {
  expect(actionsFor(task)).toEqual([...actionsFor({ status: task.status }), ...further]);
});
