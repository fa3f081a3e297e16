import type { TurnKind } from "../tasks/views";

/** A turn opens with the step of its kind. The others close it. */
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
  | "conflict_markers";
