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
 */
function findEarlier(rows: Identified[], tasks: Candidate[]): Map<Identified, Candidate> {
  const ordered = tasks.toSorted((one, other) => +isFinished(one.status) - +isFinished(other.status));
  const pairs = new Map<Identified, Candidate>();
  const used = new Set<Candidate>();
  const pairBy = (keyOf: (row: Identified) => string | null, keysOf: Parameters<typeof indexBy>[1]) => {
    const index = indexBy(ordered, keysOf);
    for (const row of rows.filter((one) => !pairs.has(one))) {
      // Two issues with one title are two pieces of work.
      const task = index
        .get(keyOf(row) ?? "")
        ?.find((one) => !used.has(one) && (!refOfRow(row) || [null, refOfRow(row)].includes(refOfTask(one))));
      if (!task) continue;
      pairs.set(row, task);
      used.add(task);
    }
  };
  const goalsOf = ({ goal, importedGoal }: Candidate) => [goalKey(goal), goalKey(importedGoal ?? goal)];
  pairBy(refOfRow, (task) => [refOfTask(task)]);
  // An open task with the row's goal is its twin, even if a finished one had exactly its text.
  for (const isDone of [false, true]) {
    const among = (task: Candidate, keys: (string | null)[]) =>
      isFinished(task.status) === isDone ? keys : [];
    pairBy(
      ({ id }) => id,
      (task) => among(task, [task.importedDigest]),
    );
    pairBy(
      ({ goal }) => goalKey(goal),
      (task) => among(task, goalsOf(task)),
    );
  }
  return pairs;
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

/** Skips each row that repeats an earlier row or has a task, unless `again` has that task's code. */
export function planRows(rows: Identified[], tasks: Candidate[], again: string[]): Planned[] {
  const firsts = new Map<string, Identified>();
  const keyOf = (row: Identified) => refOfRow(row) ?? row.id;
  // A ticked copy does not stand for an unticked one.
  for (const row of [...rows.filter(({ skip }) => !skip), ...rows])
    if (!firsts.has(keyOf(row))) firsts.set(keyOf(row), row);
  const pairs = findEarlier([...firsts.values()], tasks);
  const paired = new Set(pairs.values());
  const unpaired = tasks.filter((task) => !paired.has(task) && !isFinished(task.status));
  const similar = indexBy(unpaired, ({ goal, importedGoal }) => variantsOf(importedGoal ?? goal));
  const repeated = new Set(again);

  return rows.map((row) => {
    const [first, task] = [firsts.get(keyOf(row)) ?? row, pairs.get(row)];
    if (row.skip) return { ...row, earlier: null };
    if (first !== row)
      return {
        ...row,
        earlier: null,
        skip: { reason: "repeated", message: `It repeats row ${first.number}.` },
      };
    if (!task) {
      const like = refOfRow(row)
        ? null
        : variantsOf(row.goal)
            .map((key) => similar.get(key)?.[0])
            .find(Boolean);
      const hint = like ? [`It may be a rewording of ${like.code}, "${like.goal}".`] : [];
      return { ...row, earlier: null, notes: [...row.notes, ...hint] };
    }
    const { id, code, goal, status } = task;
    // A number with no address may be that of another repository's issue.
    const isSameIssue = refOfRow(row) && refOfRow(row) === refOfTask(task) && !row.ref?.startsWith("#");
    const may_repeat = isFinished(status) || !isSameIssue;
    const skip = may_repeat && repeated.has(code) ? null : whyTwin(task);
    return { ...row, skip, earlier: { id, code, goal, status, may_repeat } };
  });
}
