import { splitListContext } from "../prompts/import-prompts";
import { isFinished } from "../tasks/statuses";
import type { Ref } from "../tasks/views";
import type { Row } from "./rows";
import type { ImportRow, Skip } from "./views";

/** A task that a row may already have. The `imported` fields are its row's, and outlast any edit. */
export type Candidate = Ref & {
  issue: number | null;
  importedRef: string | null;
  importedGoal: string | null;
  importedDigest: string | null;
  /** Needed only of `lookAlikes`. */
  prompt?: string | undefined;
};

type Identified = Row & { id: string };

export type Planned = Identified & Pick<ImportRow, "earlier">;

/** A goal without what changes when a list is saved another way: case, spacing, marks and quotes. */
export function goalKey(goal: string): string {
  const key = goal
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[*_`~"'“”‘’\\]|\p{Cf}/gu, "")
    .replace(/[\s\p{Pd}]+/gu, " ")
    .replace(/[.,;:!? ]{1,9}$/, "")
    .trim();
  return key || goal;
}

const refOfRow = ({ issue, ref }: Row) => (issue ? `#${issue.number}` : ref);
const refOfTask = ({ issue, importedRef }: Candidate) => (issue ? `#${issue}` : importedRef);
const goalsOf = ({ goal, importedGoal }: Candidate) => [goalKey(goal), goalKey(importedGoal ?? goal)];

/** A text without its spacing, case and marks. */
const textKey = (text: string) => text.toLowerCase().replace(/[\s*_`>-]+/g, "");

/** The tasks that have the goal of one of the rows. */
export function lookAlikes(rows: Row[], tasks: Candidate[]): Candidate[] {
  const goals = new Set(rows.map(({ goal }) => goalKey(goal)));
  return tasks.filter((task) => goalsOf(task).some((key) => goals.has(key)));
}

function indexBy(
  tasks: Candidate[],
  keysOf: (task: Candidate) => (string | null)[],
): Map<string, Candidate[]> {
  const index = new Map<string, Candidate[]>();
  for (const task of tasks)
    for (const key of new Set(keysOf(task)))
      if (key !== null && !index.get(key)?.push(task)) index.set(key, [task]);
  return index;
}

/**
 * Pairs rows with tasks: by issue or tracker key, then by their whole text, then by goal. A task stands for
 * one row, so two rows with the same goal have two. `tasks` are newest first, and an open one is preferred.
 * A title alone pairs no row that has a key: two issues with one title are two pieces of work.
 */
function findEarlier(rows: Identified[], tasks: Candidate[]): Map<Identified, Candidate> {
  const ordered = tasks.toSorted((one, other) => +isFinished(one.status) - +isFinished(other.status));
  const pairs = new Map<Identified, Candidate>();
  const used = new Set<Candidate>();
  const pairBy = (keyOf: (row: Identified) => string | null, keysOf: Parameters<typeof indexBy>[1]) => {
    const index = indexBy(ordered, keysOf);
    for (const row of rows.filter((one) => !pairs.has(one))) {
      const task = index.get(keyOf(row) ?? "")?.find((one) => !used.has(one));
      if (!task) continue;
      pairs.set(row, task);
      used.add(task);
    }
  };
  const goalsWithText = (task: Candidate) => {
    const text = textKey(splitListContext(task.prompt ?? "")[0]);
    return refOfTask(task) ? [] : goalsOf(task).map((goal) => `${goal}\n${text}`);
  };
  pairBy(refOfRow, (task) => [refOfTask(task)]);
  // An open task with the row's goal is its twin, even if a finished one had exactly its text.
  for (const isDone of [false, true]) {
    const among = (task: Candidate, keys: (string | null)[]) =>
      isFinished(task.status) === isDone ? keys : [];
    pairBy(
      (row) => `${row.id} ${refOfRow(row)}`,
      (task) => among(task, [`${task.importedDigest} ${refOfTask(task)}`]),
    );
    pairBy(
      (row) => refOfRow(row) && `${goalKey(row.goal)}\n${textKey(row.body)}`,
      (task) => among(task, goalsWithText(task)),
    );
    pairBy(
      (row) => (refOfRow(row) ? null : goalKey(row.goal)),
      (task) => among(task, goalsOf(task)),
    );
  }
  return pairs;
}

/** The row that each repeat repeats: one with its key or its text, or, if it is a bare goal, one with that goal. */
function findRepeats(rows: Identified[]): Map<Identified, Identified> {
  const isBare = (row: Row) => !refOfRow(row) && !splitListContext(row.prompt)[0];
  // A ticked copy does not stand for an unticked one, nor a bare one for one with details.
  const rank = (row: Row) => 2 * +Boolean(row.skip) + +isBare(row);
  const firsts = new Map<string, Identified>();
  const repeats = new Map<Identified, Identified>();
  for (const row of rows.toSorted((one, other) => rank(one) - rank(other))) {
    // "Add tests" under another heading is other work.
    const goalInPlace = `${goalKey(row.goal)}\n${splitListContext(row.prompt)[1]}`;
    const key = refOfRow(row) ?? row.id;
    const first = firsts.get(isBare(row) ? goalInPlace : key);
    if (first) repeats.set(row, first);
    else for (const one of [key, goalInPlace]) if (!firsts.has(one)) firsts.set(one, row);
  }
  return repeats;
}

const SIMILAR_WORDS = { least: 3, most: 30 };

/** Two goals share one of these if they differ in one word at most. */
function variantsOf(goal: string): string[] {
  const words = goalKey(goal).split(" ");
  if (words.length < SIMILAR_WORDS.least || words.length > SIMILAR_WORDS.most) return [];
  return [words, ...words.map((_, at) => words.toSpliced(at, 1))].map((some) => some.join(" "));
}

function whyTwin({ code, status }: Candidate): Skip {
  if (status === "complete") return { reason: "accepted", message: `${code} was accepted.` };
  if (status === "abandoned") return { reason: "closed", message: `${code} was closed.` };
  return { reason: "open", message: `It is already ${code}.` };
}

/** Says of a row with no key that its task lacks some of its text. */
function differenceNotes(row: Identified, { code, importedDigest, prompt = "" }: Candidate): string[] {
  if (refOfRow(row) || row.id === importedDigest || textKey(prompt).includes(textKey(row.prompt))) return [];
  return [`Its details differ from those of ${code}. To import it anyway, tick it or give --again ${code}.`];
}

/** Skips each row that repeats another row or has a task, unless `again` has that task's code. */
export function planRows(rows: Identified[], tasks: Candidate[], again: string[]): Planned[] {
  const repeats = findRepeats(rows);
  const distinct = rows.filter((row) => !repeats.has(row));
  // A ticked copy does not take the task of an unticked one.
  const pairs = findEarlier(
    distinct.toSorted((one, other) => +!other.skip - +!one.skip),
    tasks,
  );
  const paired = new Set(pairs.values());
  const unpaired = tasks.filter((task) => !paired.has(task) && !isFinished(task.status));
  const similar = indexBy(unpaired, ({ goal, importedGoal }) => variantsOf(importedGoal ?? goal));
  const keyless = indexBy(tasks, (task) => (refOfTask(task) ? [] : goalsOf(task)));
  const resemblanceNotes = (row: Row): string[] => {
    if (refOfRow(row)) {
      const like = keyless.get(goalKey(row.goal))?.[0];
      return like ? [`${like.code} has the same goal. If that is the same work, leave this row out.`] : [];
    }
    const like = variantsOf(row.goal)
      .map((key) => similar.get(key)?.[0])
      .find(Boolean);
    return like ? [`It may be a rewording of ${like.code}, "${like.goal}".`] : [];
  };
  const repeated = new Set(again);

  return rows.map((row) => {
    const [first, task] = [repeats.get(row), pairs.get(row)];
    if (row.skip) return { ...row, earlier: null };
    if (first)
      return {
        ...row,
        earlier: null,
        skip: { reason: "repeated", message: `It repeats row ${first.number}.` },
      };
    if (!task) return { ...row, earlier: null, notes: [...row.notes, ...resemblanceNotes(row)] };
    const { id, code, goal, status } = task;
    // A number with no address may be that of another repository's issue.
    const isSameIssue = refOfRow(row) && refOfRow(row) === refOfTask(task) && !row.ref?.startsWith("#");
    const may_repeat = isFinished(status) || !isSameIssue;
    const skip = may_repeat && repeated.has(code) ? null : whyTwin(task);
    const notes = skip ? [...row.notes, ...differenceNotes(row, task)] : row.notes;
    return { ...row, skip, notes, earlier: { id, code, goal, status, may_repeat } };
  });
}
