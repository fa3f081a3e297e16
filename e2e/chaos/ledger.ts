/** What Lazy has acknowledged to its users, kept outside Lazy. */
export type Ledger = {
  words: { task: string; word: string; as: "prompt" | "feedback" | "note" | "comment" }[];
  deliveries: Set<string>;
  accepts: { task: string; id: string }[];
  /** The tasks that must end up accepted. */
  toLand: string[];
  /** Stories that could not go on, and why. */
  stuck: string[];
  /** When nobody could have taken a run from a silent runner. */
  outages: { from: number; to: number }[];
};

export function createLedger(): Ledger {
  return { words: [], deliveries: new Set(), accepts: [], toLand: [], stuck: [], outages: [] };
}
