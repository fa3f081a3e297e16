export type Role = {
  /** What keeps it from its work right now, each with the remedy. */
  findProblems(): Promise<string[]>;
  stop(fault?: unknown): Promise<void>;
};
