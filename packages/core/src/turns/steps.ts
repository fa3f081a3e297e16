import type { TurnKind } from "../tasks/views";
import { isWorkOrPlan } from "./kinds";

/** A turn's first step is named after its kind. The others are its closing steps. */
export type StepName =
  | TurnKind
  | "notes"
  | "catch_up"
  | "children"
  | "self_review"
  | "revise"
  | "protected"
  | "loose_files"
  | "secret"
  | "conflict_markers"
  | "check";

/** A turn's report is the answer to the last of these steps. The closing ones can change the outcome. */
export function givesReport(step: string | null, kind: TurnKind): boolean {
  return [kind, "notes", "children", "revise", "check"].includes(step ?? "");
}

/** A note can change the outcome, so a step that gives no report leaves it to the `notes` step that follows. */
export function takesLiveNotes(step: string | null, kind: TurnKind): boolean {
  return isWorkOrPlan(kind) && givesReport(step, kind);
}
