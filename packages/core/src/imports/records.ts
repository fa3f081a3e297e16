export type TableChoice = {
  /** The column of the goals, by its name or its place from 1. */
  column?: string | undefined;
  /** False if the first row is a task too. */
  header?: boolean | undefined;
};

/** A table's rows that are not empty, with their cells trimmed. */
export type Records = string[][];
