import { LazyError } from "../errors";
import { clip, oneLine } from "../text/harmless";
import { nameSome } from "../text/name-some";

// What the columns of Jira's, Linear's, GitHub's and GitLab's exports, and of spreadsheets, are called.

/** These head tables of anything, not only of tasks. */
export const VAGUE_GOAL_COLUMNS = ["name", "item"];

/** An earlier group wins: Jira has a Summary, and Linear and GitHub a Title. */
const GOAL_COLUMNS = [
  ["goal"],
  ["summary", "title", "zusammenfassung", "titel", "titre", "résumé", "título", "resumen"],
  ["task", "tasks", "task name", "task title", "issue title", "subject", "todo", "to do", "action item"],
  [...VAGUE_GOAL_COLUMNS, "story", "user story"],
];

export const DESCRIPTION_COLUMNS = ["prompt", "description", "body", "details", "notes"];

/** Other names that tell a header from a row, since a cell seldom holds one. */
export const USUAL_COLUMNS = [
  ...DESCRIPTION_COLUMNS,
  ...["owner", "assignee", "assignees", "assigned to", "who", "responsible", "reporter", "author", "team"],
  ...[
    "status",
    "state",
    "priority",
    "type",
    "issue type",
    "category",
    "labels",
    "tags",
    "comment",
    "comments",
  ],
  ...[
    "due",
    "due date",
    "deadline",
    "date",
    "estimate",
    "effort",
    "points",
    "sprint",
    "project",
    "milestone",
  ],
  ...["id", "key", "issue key", "number", "url", "link"],
];

const COLUMNS_NAMED = 40;
const NAME_CHARS = 100;

export function columnKey(name: string): string {
  return oneLine(name.slice(0, 10 * NAME_CHARS).replaceAll("_", " "))
    .toLowerCase()
    .replace(/ ?[:*]$/, "");
}

export const unnamedColumn = (index: number): string => `Column ${index + 1}`;

export function columnNames(header: string[]): string[] {
  return header.map((name, index) => clip(oneLine(name), NAME_CHARS) || unnamedColumn(index));
}

/** The places of the columns that could hold the goal. `chosen` is a column's name, or its place from 1. */
export function goalColumns(names: string[], chosen?: string): number[] {
  const keys = names.map(columnKey);
  const among = (known: string[]) => keys.flatMap((key, index) => (known.includes(key) ? index : []));
  const groups = chosen === undefined ? GOAL_COLUMNS : [[columnKey(chosen)]];
  return groups.map(among).find(({ length }) => length) ?? [];
}

export function chooseGoalColumn(source: string, names: string[], chosen?: string): number {
  const [first, ...others] = goalColumns(names, chosen);
  if (first !== undefined && others.length === 0) return first;
  if (chosen === undefined && names.length === 1) return 0;
  if (chosen && /^\d+$/.test(chosen) && names[Number(chosen) - 1]) return Number(chosen) - 1;
  const fault =
    chosen === undefined || first !== undefined
      ? `${source} does not make clear which column holds the goals.`
      : `${source} has no column "${chosen}".`;
  const listed = names.slice(0, COLUMNS_NAMED).map((name, index) => `${index + 1} "${name}"`);
  throw new LazyError(
    "invalid",
    `${fault} Choose one by its name or number: ${nameSome(listed, names.length, COLUMNS_NAMED)}.`,
    { columns: names },
  );
}
