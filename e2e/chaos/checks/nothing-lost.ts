import { git } from "@lazy/testkit/repositories";
import type { Evidence, Finding, TaskRecord } from "./evidence";

/** The lines that its agents committed, as the origin has them. */
async function landedLines({ project, code }: TaskRecord): Promise<string[]> {
  return (await git(project.origin, "show", `main:${code}.txt`).catch(() => "")).split("\n");
}

/** Each word went from a person or a driver to an agent, into a commit and on to the origin. */
export async function wordsArrive({ tasks, ledger }: Evidence): Promise<Finding> {
  const violations: string[] = [];
  let checked = 0;
  for (const task of tasks.filter(({ code }) => ledger.toLand.includes(code))) {
    const fromDriver = task.turns.filter(({ actor, words }) => actor === "agent" && words);
    const owed = [
      ...ledger.words.filter((entry) => entry.task === task.code),
      ...fromDriver.map(({ words }) => ({ word: words ?? "", as: "driver's feedback" })),
    ];
    const lines = await landedLines(task);
    checked += owed.length;
    for (const { word, as } of owed)
      if (!lines.includes(word)) violations.push(`The ${as} ${word} is not in what ${task.code} landed.`);
  }
  return { checked, violations };
}

export function webhooksAreKept({ deliveries, ledger }: Evidence): Finding {
  const outcomes = new Map(deliveries.map(({ id, outcome }) => [id, outcome]));
  const violations = [...ledger.deliveries]
    .filter((id) => !outcomes.has(id))
    .map((id) => `The delivery ${id} was answered, and is not stored.`);
  return { checked: ledger.deliveries.size, violations };
}

/** These agents never rewrite history, so every head that a task had, or that a step reported, leads to its last. */
export async function commitsAreKept({ tasks }: Evidence): Promise<Finding> {
  const violations: string[] = [];
  let checked = 0;
  for (const task of tasks) {
    const { code, repo, head, branch } = task;
    if (!head) continue;
    const history = (await git(repo, "rev-list", `refs/heads/${branch}`).catch(() => "")).split("\n");
    if (history[0] !== head) violations.push(`The branch of ${code} is at ${history[0]}, not at ${head}.`);
    const saved = new Set([
      ...task.log.filter(({ kind }) => kind === "head").map(({ value }) => value),
      ...task.turns.flatMap(({ report }) => report?.match(/(?<=^committed )\w{40}$/gm) ?? []),
    ]);
    checked += saved.size;
    for (const commit of saved)
      if (!history.includes(commit))
        violations.push(`${commit} was saved, and is not on the branch of ${code}.`);
  }
  for (const repo of new Set(tasks.flatMap((task) => [task.repo, task.project.origin])))
    await git(repo, "fsck", "--no-dangling").catch((error: Error) => violations.push(error.message));
  return { checked, violations };
}
