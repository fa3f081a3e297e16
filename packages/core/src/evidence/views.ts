import type { CheckView } from "./checks";
import type { EvidenceFile } from "./files";
import type { Flag } from "./flags";
import type { WalkthroughGroup } from "./walkthrough";

/** What there is to go by in judging a task's work, besides its diff. */
export type Evidence = {
  /** The task's latest check, if it has had one. */
  check: CheckView | null;
  /** The project's `accept_check`. With null, Lazy runs nothing. */
  check_command: string | null;
  flags: Flag[];
  files: EvidenceFile[];
  /** Empty if the agent gave none. */
  walkthrough: WalkthroughGroup[];
};
