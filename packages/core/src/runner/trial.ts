import { z } from "zod";
import { clip, harmless } from "../text/harmless";
import { plural } from "../text/plural";
import { leaseSchema } from "./lease";

export const STAGES = ["checkout", "tools", "install", "setup", "services", "check"] as const;
export type StageName = (typeof STAGES)[number];

export type Stage = {
  name: StageName;
  /** `skipped`: the project has no such step, or the trial ended before it. */
  state: "waiting" | "running" | "passed" | "failed" | "stopped" | "skipped";
  started_at: string | null;
  /** Once it has ended. */
  seconds: number | null;
  /** Why it failed, with the next step. */
  problem: string | null;
  /** Problems that did not fail the stage, but may trouble a task. */
  warnings: string[];
};

export type TrialView = {
  id: string;
  state: "queued" | "running" | "passed" | "failed" | "stopped";
  /** The trial's state, in a sentence or two. */
  summary: string;
  branch: string;
  commit: string;
  /** The unsaved settings that it tries. Null if it runs the saved ones. */
  toml: string | null;
  /** The Configuration that it ran with is the one that is saved now. */
  is_saved: boolean;
  started_by: string;
  created_at: string;
  /** Rises when it starts afresh on another runner, which drops its output so far. */
  attempt: number;
  stages: Stage[];
};

/** `level` is set for Lazy's own words. A program's output continues the piece before it. */
export type TrialOutput = {
  seq: number;
  stage: StageName;
  level: "info" | "warning" | "error" | null;
  text: string;
};

export const MOST_WARNINGS = 100;
const text = z.string().overwrite((value) => clip(harmless(value), 8000));

/** A runner says this before and after each stage, once it has sent the output so far. */
export const stageReportSchema = z.object({
  lease: leaseSchema,
  name: z.enum(STAGES),
  state: z.enum(["running", "passed", "failed", "skipped"]),
  problem: text.nullable().default(null),
  warnings: z.array(text).max(MOST_WARNINGS).default([]),
});
export type StageReport = z.infer<typeof stageReportSchema>;

/** One stage's output as a single text, with Lazy's own words in brackets, on lines of their own. */
export function outputOf(output: TrialOutput[], name: StageName): string {
  const pieces = output.filter(({ stage }) => stage === name);
  return pieces
    .map(({ level, text }, at) => {
      const before = pieces[at - 1];
      const isInLine = before && !before.level && !before.text.endsWith("\n");
      return level ? `${isInLine ? "\n" : ""}[${text}]\n` : text;
    })
    .join("");
}

/** A bare "passed" would hide its warnings. */
export function summaryOf({
  state,
  summary,
  stages,
}: Pick<TrialView, "state" | "summary" | "stages">): string {
  const count = stages.flatMap(({ warnings }) => warnings).length;
  return state === "passed" && count
    ? summary.replace("passed", `passed with ${plural(count, "warning")}`)
    : summary;
}

export function isLive({ state }: Pick<TrialView, "state">): boolean {
  return state === "queued" || state === "running";
}
