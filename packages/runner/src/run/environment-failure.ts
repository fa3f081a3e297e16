import { clip } from "@lazy/core/text/harmless";
import { Failure } from "./outcomes";
import type { Run } from "./run";

/** With the end of a command's output, this fits an outcome's detail. */
const MISSING_CHARS = 800;

/** A command says only "pnpm: not found", so what was missing before it ran goes with its failure. */
export function environmentFailure({ mask }: Run, problem: string, missing: (string | null)[]): Failure {
  const causes = clip(mask.text(missing.filter(Boolean).join("\n")), MISSING_CHARS);
  return new Failure("environment", causes ? `${problem}\n\nThis may be why: ${causes}` : problem);
}
