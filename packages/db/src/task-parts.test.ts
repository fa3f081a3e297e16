import { randomUUID } from "node:crypto";
import { MIGRATIONS_DIR } from "@lazy/infra/paths";
import { createTestDatabase } from "@lazy/testkit/test-database";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { applyMigrations, readMigrations } from "./migrate";

// Each `before` stores rows in the schema from before identities, a task's parts and turn inputs.

const at = new Date("2026-01-02T03:04:05.000Z");
const ENTERPRISE = "https://github.example.test/api/v3";
const [teamId, projectId, ownerId] = [randomUUID(), randomUUID(), randomUUID()];

const fillers: (() => Promise<unknown>)[] = [];
const before = (fill: () => Promise<unknown>) => fillers.push(fill);
let client: pg.Client;
let drop: () => Promise<void>;

const blank = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, ""]));
const rows = async (sql: string, ...values: unknown[]) => (await client.query(sql, values)).rows;

async function insert(table: string, row: object) {
  const columns = Object.keys(row).map((name) => `"${name}"`);
  const places = columns.map((_, index) => `$${index + 1}`);
  const sql = `INSERT INTO "${table}" (${columns}) VALUES (${places}) RETURNING *`;
  return (await rows(sql, ...Object.values(row)))[0];
}

async function addTask(code: string, fields = {}): Promise<string> {
  const row = { id: randomUUID(), projectId, ownerId, code, updatedAt: at, ...blank("goal prompt type") };
  return (await insert("Task", { ...row, ...fields })).id;
}

function addTurn(taskId: string, sequence: number, fields = {}) {
  const unused = blank("cause ownerName ownerEmail headBefore agent harness effort credential");
  const by = { actor: "human", ownerId, startedBy: "Ana" };
  const over = { queuedAt: at, ending: "stopped", endedAt: at };
  return insert("Turn", { id: randomUUID(), taskId, sequence, ...over, ...unused, ...by, ...fields });
}

const addNote = (taskId: string, id: string, fields = {}) =>
  insert("Note", { id, taskId, actor: "human", author: "Ana", text: id, ...fields });

const addReview = (taskId: string, turn: number, fields = {}) =>
  insert("Review", { taskId, turn, kind: "separate", head: "h", findings: '[{"title":"A"}]', ...fields });

const rowsOf = (table: string, code: string, order = "1") =>
  rows(
    `SELECT r.* FROM "${table}" r JOIN "Task" t ON t.id = r."taskId" WHERE code = $1 ORDER BY ${order}`,
    code,
  );

const inputsOf = (code: string) => rowsOf("TurnInput", code, "serial");

beforeAll(async () => {
  const database = await createTestDatabase({ empty: true });
  drop = database.drop;
  const all = readMigrations(MIGRATIONS_DIR);
  const first = all.findIndex(({ name }) => name.endsWith("_identities"));
  await applyMigrations(database.url, all.slice(0, first));
  client = new pg.Client(database.url);
  await client.connect();
  await insert("Team", { id: teamId, slug: "team" });
  await insert("Project", { id: projectId, teamId, slug: "shop" });
  await insert("User", { id: ownerId, email: "ana@example.test", name: "Ana" });
  for (const fill of fillers) await fill();
  await applyMigrations(database.url, all);
});

afterAll(() => client.end().then(drop));

describe("a linked login", () => {
  const userId = randomUUID();
  before(async () => {
    const unused = blank("appId slug htmlUrl webUrl clientId sealedClientSecret sealedPrivateKey");
    await insert("GithubApp", { ...unused, apiUrl: ENTERPRISE });
    await insert("User", {
      id: userId,
      email: "b@example.test",
      name: "",
      githubId: "7",
      githubLogin: "ben",
    });
  });

  test("becomes an identity on the App's GitHub, and nobody else gets one", async () => {
    expect(await rows(`SELECT * FROM "Identity"`)).toEqual([
      { issuer: ENTERPRISE, subject: "7", userId, login: "ben" },
    ]);
  });
});

describe("a task's parts", () => {
  const branch = {
    base: "base",
    head: "head",
    floor: "floor",
    formerBases: ["former"],
    unmerged: "unmerged",
    originHead: "origin",
    syncing: { onto: "onto" },
    filesChanged: 1,
    additions: 2,
    deletions: 3,
    commitText: "Commits",
    protectedPatterns: ["pattern"],
    approvals: ["approved"],
    justified: ["justified"],
    justification: "Because",
    revertedCommit: "reverted",
    isReverted: true,
    looseCommit: "loose",
    looseCount: 4,
    loosePaths: ["path"],
    looseExtras: { operation: "rebase" },
  };
  const budget = {
    turnsWithoutHuman: 1,
    automaticTurns: { crash: 2 },
    autoFixRounds: 3,
    fixRounds: 4,
    allowanceId: randomUUID(),
  };
  const hold = { pairedById: ownerId, pairedBy: "Ana", pairedUntil: at };
  let taskId: string;
  before(async () => {
    const protectedChanges = '[{"path":"a"}]';
    const fields = { status: "pairing", branch: "lazy/whole", protectedChanges };
    taskId = await addTask("whole", { ...fields, ...branch, ...budget, ...hold });
    await addTask("unstarted");
    await addTask("once-paired", { status: "blocked", ...hold });
  });

  test("keep every value of its branch, its budget and its pairing", async () => {
    const unmeasured = { diffDigest: "", flags: [], flagsKey: "", childFlags: [], walkthrough: [] };
    const unadopted = { adoptedName: null, adoptedTip: null, adoption: null, submittedHead: null };
    const kept = { taskId, projectId, name: "lazy/whole", protectedChanges: [{ path: "a" }], ...branch };
    expect(await rowsOf("Branch", "whole")).toEqual([{ ...kept, ...unmeasured, ...unadopted }]);
    expect(await rowsOf("Budget", "whole")).toEqual([{ taskId, ...budget }]);
    expect(await rowsOf("Pairing", "whole")).toEqual([{ taskId, userId: ownerId, name: "Ana", until: at }]);
  });

  test("include no branch that was never cut, and no pairing that has ended", async () => {
    expect(await rowsOf("Branch", "unstarted")).toEqual([]);
    expect(await rowsOf("Pairing", "once-paired")).toEqual([]);
  });
});

describe("a task's state", () => {
  const halted = "limits.max_task_usd";
  const hold = { pairedById: ownerId, pairedBy: "Ana", pairedUntil: at };
  const STATES: [string, object, object][] = [
    ["a resume that is due", { status: "interrupted", cutOff: true, resumeAt: at }, {}],
    ["a turn after a crash", { status: "working", cutOff: true }, {}],
    ["a rejection during a turn", { status: "working", closeReason: "No", rejected: true }, {}],
    ["a rejected task", { status: "abandoned", closeReason: "No", rejected: true }, {}],
    ["a halted task", { status: "blocked", spentBudget: halted, stoppedBy: "human" }, {}],
    ["a wake for a comment", { status: "submitted", pullState: "open", resumeAt: at }, {}],
    ["a conflict with a pull request", { status: "conflict", pullState: "open", resumeAt: at }, {}],
    ["a pull request that is opening", { status: "blocked", pullState: "opening" }, {}],
    ["a pull request that is being closed", { status: "complete", pullState: "open" }, {}],
    ["an accept after a crash", { status: "merging", cutOff: true }, { cutOff: false }],
    ["a pairing after a crash", { status: "pairing", cutOff: true, ...hold }, { cutOff: false }],
    ["a wake of a closed task", { status: "abandoned", resumeAt: at }, { resumeAt: null, closeReason: "" }],
    ["a budget of an accepted task", { status: "complete", spentBudget: halted }, { spentBudget: null }],
    ["a submitted task with no pull request", { status: "submitted" }, { status: "blocked" }],
    [
      "a reason of an open task",
      { status: "blocked", closeReason: "No", rejected: true },
      { closeReason: null, rejected: false },
    ],
  ];
  before(async () => {
    for (const [code, stored] of STATES) await addTask(code, stored);
  });

  test.each(STATES)("loses only what had no effect in %s", async (code, stored, changed) => {
    const kept = Object.entries(stored).filter(([name]) => !(name in hold));
    expect(await rows(`SELECT * FROM "Task" WHERE code = $1`, code)).toMatchObject([
      { ...Object.fromEntries(kept), ...changed },
    ]);
  });

  test.each([
    [{ status: "working", resumeAt: at }, "only_a_resting_one_is_due_a_turn"],
    [{ status: "interrupted" }, "interrupted_means_cut_off"],
    [{ status: "blocked", cutOff: true }, "interrupted_means_cut_off"],
    [{ status: "complete", spentBudget: halted }, "a_finished_one_waits_for_no_budget"],
    [{ status: "abandoned" }, "abandoned_means_closed"],
    [{ status: "blocked", closeReason: "No" }, "abandoned_means_closed"],
    [{ status: "blocked", rejected: true }, "a_rejected_one_is_closed"],
    [{ status: "submitted" }, "a_submitted_one_has_an_open_pull"],
    [{ status: "complete", pullState: "merged" }, "pull_state_is_live"],
    [{ id: projectId, parentId: projectId }, "is_not_its_own_parent"],
  ])("can no longer be %j", async (fields, constraint) => {
    await expect(addTask("impossible", fields)).rejects.toThrow(constraint);
  });
});

describe("a note", () => {
  const system = { actor: "system", author: "Lazy" };
  const arrival = 'The child a ("A") was reopened. Read the tree, and see to it.';
  const NOTES: [object, object][] = [
    [{}, { kind: "note", handedInTurn: null, heardInTurn: null }],
    [{ dueInTurn: 2 }, { kind: "note", dueInTurn: 2, handedInTurn: null }],
    [
      { dueInTurn: 2, sent: true },
      { kind: "note", handedInTurn: 2, handedInAttempt: 0, heardInTurn: null },
    ],
    [
      { dueInTurn: 1, sent: true, deliveredInTurn: 1 },
      { kind: "note", handedInTurn: 1, heardInTurn: 1 },
    ],
    [{ actor: "agent", text: arrival }, { kind: "note" }],
    [{ raisedItemId: "item" }, { kind: "answer", raisedItemId: "item" }],
    [
      { ...system, text: arrival, wakes: true },
      { kind: "arrival", wakes: true },
    ],
    [
      { ...system, text: arrival },
      { kind: "arrival", wakes: false },
    ],
    [{ ...system, text: "The child minder reverted a, which is open again." }, { kind: "revert" }],
    [{ ...system, forgeCause: "comment", wakes: true }, { kind: "forge_comment" }],
    [{ ...system, forgeCause: "comment", text: arrival }, { kind: "forge_comment" }],
    [{ forgeCause: "unblock", wakes: true }, { kind: "forge_request" }],
    [{ ...system, forgeCause: "ci", wakes: true }, { kind: "failed_check" }],
  ];
  before(async () => {
    const taskId = await addTask("noted");
    for (const [index, [stored]] of NOTES.entries()) await addNote(taskId, `note-${index}`, stored);
  });

  test("keeps its id, its place and how far it got, and gets its kind", async () => {
    expect(await inputsOf("noted")).toMatchObject(
      NOTES.map(([, input], index) => ({ id: `note-${index}`, ...input })),
    );
  });
});

describe("what else an agent is to hear", () => {
  before(async () => {
    const told = await addTask("told");
    await addTurn(told, 1);
    await addTurn(told, 2, { words: "Heard late", wordsHeardIn: 3 });
    await addTurn(told, 3, { kind: "ask", words: "Why?", wordsHeardIn: 3 });
    await addTurn(told, 4, { words: "Unheard" });

    const REVIEWS = {
      twice: [{}, {}, { kind: "self" }],
      heard: [{}, { heard: true }],
      passed: [{}, { findings: "[]" }],
    };
    for (const [code, reviews] of Object.entries(REVIEWS)) {
      const taskId = await addTask(code);
      for (const [index, fields] of reviews.entries()) {
        await addTurn(taskId, index + 1);
        await addReview(taskId, index + 1, fields);
      }
    }

    const taskId = await addTask("rescued");
    await insert("Rescue", { taskId, commit: "offered", offered: true });
    await insert("Rescue", { taskId, commit: "waiting" });
  });

  test("includes each feedback and question, heard or not", async () => {
    const by = { actor: "human", userId: ownerId, author: "Ana", createdAt: at };
    expect(await inputsOf("told")).toMatchObject([
      { ...by, kind: "feedback", fromTurn: 2, heardInTurn: 3 },
      { ...by, kind: "question", fromTurn: 3, heardInTurn: 3 },
      { ...by, kind: "feedback", fromTurn: 4, heardInTurn: null },
    ]);
  });

  test("includes only the unheard findings of the latest separate review", async () => {
    expect(await inputsOf("twice")).toMatchObject([{ kind: "findings", fromTurn: 2, heardInTurn: null }]);
    expect(await inputsOf("heard")).toEqual([]);
    expect(await inputsOf("passed")).toEqual([]);
  });

  test("includes only the rescues that were never offered", async () => {
    expect(await inputsOf("rescued")).toMatchObject([{ kind: "rescue", rescueCommit: "waiting" }]);
    expect(await rowsOf("Rescue", "rescued")).toHaveLength(2);
  });

  test.each([
    [{ kind: "feedback" }, "names_its_turn"],
    [{ kind: "note", fromTurn: 1 }, "names_its_turn"],
    [{ kind: "findings", fromTurn: 9 }, "fromTurn_fkey"],
    [{ kind: "rescue" }, "names_its_rescue"],
    [{ kind: "note", wakes: true }, "only_some_kinds_wake"],
    [{ kind: "note", handedInTurn: 1 }, "is_handed_in_one_step"],
  ])("cannot be %j", async (fields, constraint) => {
    const [{ taskId }] = await inputsOf("told");
    const input = { id: "impossible", taskId, actor: "human", author: "Ana", ...fields };
    await expect(insert("TurnInput", input)).rejects.toThrow(constraint);
  });

  test("comes from no turn that has an ending and no end", async () => {
    const [{ taskId }] = await inputsOf("told");
    await expect(addTurn(taskId, 5, { endedAt: null })).rejects.toThrow("an_ended_one_has_an_ending");
  });
});

describe("a turn that runs through the upgrade", () => {
  before(async () => {
    const taskId = await addTask("running", { status: "working" });
    await addNote(taskId, "earlier-step", { dueInTurn: 2, sent: true });
    await addNote(taskId, "this-step", { dueInTurn: 2, sent: true });
    await addNote(taskId, "next-step", { dueInTurn: 2 });
    await addTurn(taskId, 1, { kind: "review" });
    await addReview(taskId, 1);
    await insert("Rescue", { taskId, commit: "kept" });
    await insert("Run", {
      id: randomUUID(),
      kind: "turn",
      teamId,
      projectId,
      taskId,
      turnId: (await addTurn(taskId, 2, { words: "Go on", ending: null, endedAt: null })).id,
      state: "leased",
      attempt: 3,
      stepIndex: 4,
      notesHanded: ["earlier-step", "this-step"],
      carrying: { briefing: "digest", words: [2], notes: ["this-step"], rescues: ["kept"], review: 1 },
    });
  });

  test("keeps what its prompts held, so that none of it is handed over twice", async () => {
    const handed = { handedInTurn: 2, handedInAttempt: 3, handedInStep: 4, heardInTurn: null };
    expect(await inputsOf("running")).toMatchObject([
      { id: "earlier-step", ...handed, handedInStep: 0 },
      { id: "this-step", ...handed },
      { id: "next-step", handedInTurn: null },
      { kind: "feedback", ...handed },
      { kind: "findings", ...handed },
      { kind: "rescue", ...handed },
    ]);
    expect(await rowsOf("Run", "running")).toMatchObject([{ briefing: "digest", heardStep: 0 }]);
  });
});

describe("a job that is owed", () => {
  before(async () => {
    for (const job of ["pull.tend", "run.ring", "task.tidy"])
      await insert("Outbox", { id: randomUUID(), job, subjectId: projectId });
  });

  test("gets today's name", async () => {
    expect((await rows(`SELECT job FROM "Outbox" ORDER BY job`)).map(({ job }) => job)).toEqual([
      "pull.reconcile",
      "run.notify",
      "task.tidy",
    ]);
  });
});
