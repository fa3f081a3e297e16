import type { Mask } from "@lazy/core/text/mask";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import type { Transcript } from "../run/transcript";

/** What the project's own commands run with. */
export type Shell = {
  /** The run's sandbox, with its ways out open. */
  sandbox(): Promise<Sandbox>;
  env: Record<string, string>;
  transcript: Transcript;
  mask: Mask;
  /** The run is cut short. */
  signal: AbortSignal;
};

/** How much of a failed command's output is quoted. */
export const QUOTED_CHARS = 3000;
