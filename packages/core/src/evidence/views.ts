import type { EvidenceFile } from "./files";
import type { CheckView } from "./checks";

/** What there is to go by in judging a task's work, besides its diff. */
export type Evidence = {
  /** The task's latest check, if it has had one. */
  check: CheckView | null;
  /** The project's `accept_check`. With null, Lazy runs nothing. */
  check_command: string | null;
  files: EvidenceFile[];
};
