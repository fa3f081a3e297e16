import type { Mask } from "@lazy/core/text/mask";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import type { Transcript } from "../run/transcript";

/** What the project's own commands run with. */
export type Shell = {
  /** The run's sandbox, connected to its gateway. */
  sandbox(): Promise<Sandbox>;
  env: Record<string, string>;
  transcript: Pick<Transcript, "add" | "notice">;
  mask: Mask;
  /** Fires when the run is cut short. */
  signal: AbortSignal;
};

/** How much of a failed command's output is quoted. */
export const QUOTED_CHARS = 3000;
