import { describe, expect, test } from "vitest";
import { USUAL_WORDS } from "../forge/words";
import { acceptBlockers } from "./blockers";

const HEAD = "b".repeat(40);

const READY = {
  target: "main",
  base: "a".repeat(40),
  head: HEAD,
  overrides: [],
  loose: { paths: [], count: 0 },
  leaks: { inFiles: [], inUnpushed: [] },
  markers: [],
  isReverted: false,
  undeclaredGitlinks: [],
  questions: [],
  busyChildren: [],
  parent: null,
  reviewBlockers: [],
  undecided: [],
  unseenProtected: [],
  rawLfs: [],
  fromOrigin: [],
  failedCheck: null,
  forge: { isProtected: false },
  words: USUAL_WORDS,
  merge: { kind: "clean", changesTarget: true },
};

const reason = (code) => ({ code, message: code });
const leak = { name: "TOKEN", path: ".env" };
const parent = (status, closing = false) => ({ parent: { code: "api", status, closing } });
const pull = (mergeability) => ({ forge: { pull: mergeability, unmet: [] } });
const nothingNew = { merge: { kind: "clean", changesTarget: false } };
const question = { questions: ["Which database?"] };

/** Each row is how the task differs from `READY`, and the codes of its blockers. */
function table(rows) {
  test.each(rows)("%s", (_name, facts, codes) => {
    expect(acceptBlockers({ ...READY, ...facts }).map(({ code }) => code)).toEqual(codes);
  });
}

describe("an accept goes through", () => {
  // biome-ignore format: one row a case
  table([
    ["with commits that merge cleanly", {}, []],
    ["at the head that was reviewed, given in short", { reviewedHead: HEAD.slice(0, 7) }, []],
    ["into a parked parent", parent("blocked"), []],
    ["into a parent whose agent runs", parent("working"), []],
    ["with a pull request that the forge would merge", pull("ready"), []],
    ["with a pull request that the forge is still checking", pull("unknown"), []],
  ]);
});

describe("an accept is refused", () => {
  // biome-ignore format: one row a case
  table([
    ["if the branch has moved since it was reviewed", { reviewedHead: "c".repeat(7) }, ["head_moved"]],
    ["with no commits", { head: READY.base, ...nothingNew }, ["no_commits"]],
    ["if the target already has its changes", nothingNew, ["no_changes"]],
    ["if it conflicts with the target", { merge: { kind: "conflict", paths: ["a.ts"] } }, ["merge_conflict"]],
    ["with a secret in its files", { leaks: { inFiles: [leak], inUnpushed: [] } }, ["secret"]],
    ["with a secret in commits that would be pushed", { leaks: { inFiles: [], inUnpushed: [leak] } }, ["secret"]],
    ["once, with a secret in both", { leaks: { inFiles: [leak], inUnpushed: [leak] } }, ["secret"]],
    ["with conflict markers", { markers: ["a.ts"] }, ["conflict_markers"]],
    ["if an agent asks for work that a person reverted", { isReverted: true }, ["reverted"]],
    ["with uncommitted files", { loose: { paths: ["a.ts"], count: 1 } }, ["loose_files"]],
    ["in the middle of a rebase", { loose: { paths: [], count: 0, operation: "rebase" } }, ["loose_files"]],
    ["with a nested repository", { undeclaredGitlinks: ["vendor/lib"] }, ["nested_repository"]],
    ["with an open blocking item", question, ["open_blocking_items"]],
    ["if a review holds it", { reviewBlockers: [reason("review")] }, ["review"]],
    ["with a protected file that nobody approved", { undecided: ["lazy.toml"] }, ["protected_files"]],
    ["if only the merge changes a protected file", { unseenProtected: ["migrations/1.sql"] }, ["protected_files"]],
    ["with raw files where the target expects LFS pointers", { rawLfs: ["logo.psd"] }, ["raw_lfs_files"]],
    ["for what the origin says", { fromOrigin: [reason("unsynced")] }, ["unsynced"]],
    ["while a subtask is at work", { busyChildren: ["fix-login"] }, ["busy_children"]],
    ["while its parent is being accepted", parent("merging"), ["parent_unavailable"]],
    ["while someone pairs on its parent", parent("pairing"), ["parent_unavailable"]],
    ["while its parent is being closed", parent("working", true), ["parent_unavailable"]],
    ["once its parent has finished", parent("complete"), ["parent_unavailable"]],
    ["if the check failed, even with no output", { failedCheck: { output: "", blame: null, isSynced: true } }, ["check_failed"]],
    ["into a protected branch with no pull request", { forge: { isProtected: true } }, ["target_protected"]],
    ["if its pull request is a draft", pull("draft"), ["pull_held"]],
    ["if its pull request lacks a required check or review", pull("blocked"), ["pull_held"]],
    ["if its pull request is behind the target", pull("behind"), ["pull_held"]],
    ["if the forge finds a conflict", pull("conflict"), ["pull_held"]],
    ["with all its reasons at once", { markers: ["a.ts"], ...question, forge: { isProtected: true } }, ["conflict_markers", "open_blocking_items", "target_protected"]],
    ["without the forge's reason, which may be only Lazy's own status", { ...question, ...pull("blocked") }, ["open_blocking_items"]],
  ]);
});

describe("an override", () => {
  const overridable = {
    leaks: { inFiles: [leak], inUnpushed: [] },
    markers: ["a.ts"],
    reviewBlockers: [reason("review"), reason("unreviewed")],
    failedCheck: { output: "1 test failed", blame: null, isSynced: true },
  };
  const all = { ...overridable, overrides: ["secret", "markers", "review", "check"] };
  // biome-ignore format: one row a case
  table([
    ["of the secret lifts only that", { ...overridable, overrides: ["secret"] }, ["conflict_markers", "review", "unreviewed", "check_failed"]],
    ["of the markers lifts only those", { ...overridable, overrides: ["markers"] }, ["secret", "review", "unreviewed", "check_failed"]],
    ["of the review lifts a bad or a missing one", { ...overridable, overrides: ["review"] }, ["secret", "conflict_markers", "check_failed"]],
    ["of the check lifts only that", { ...overridable, overrides: ["check"] }, ["secret", "conflict_markers", "review", "unreviewed"]],
    ["never lifts a blocking item or a protected file", { ...all, ...question, undecided: ["lazy.toml"] }, ["open_blocking_items", "protected_files"]],
    ["never lifts a review that the forge wants", { ...all, forge: { pull: "blocked", unmet: [{ kind: "review" }] } }, ["pull_held"]],
    ["never lifts the forge's own rules", { ...all, ...pull("draft") }, ["pull_held"]],
  ]);
});
