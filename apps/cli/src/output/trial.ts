import type { Stage, StageName, TrialOutput, TrialView } from "@lazy/core/runner/trial";
import { harmless } from "@lazy/core/text/harmless";
import { type Colour, paint, printLines } from "./print";
import { eventPrinter } from "./transcript";

const COLOURS: Record<string, Colour> = { passed: "green", failed: "red", stopped: "yellow", skipped: "dim" };

function endOf({ name, state, seconds, problem, warnings }: Stage): string[] {
  return [
    paint(COLOURS[state], `${name} ${state}${seconds === null ? "" : ` after ${seconds} s`}`),
    ...(problem ? [paint("red", harmless(problem))] : []),
    ...warnings.map((warning) => paint("yellow", `Warning: ${harmless(warning)}`)),
  ];
}

/** Prints one attempt of a trial as it is read: each stage's heading, then its output, then how it ended. */
export function trialPrinter(): (trial: TrialView, output: TrialOutput[], hasMore: boolean) => void {
  const { print, endLine } = eventPrinter();
  const headed = new Set<StageName>();
  let ended = 0;
  const say = (lines: string[]) => {
    endLine();
    printLines(lines);
  };
  const head = (name: StageName) => {
    if (!headed.has(name)) say([paint("bold", `== ${name}`)]);
    headed.add(name);
  };

  /** Prints what is still missing of the stages before index `until`. */
  function advance(stages: Stage[], until: number): void {
    for (const stage of stages.slice(ended, until)) {
      if (stage.started_at) head(stage.name);
      if (stage.state === "waiting" || stage.state === "running") return;
      say(endOf(stage));
      ended++;
    }
  }

  return ({ stages }, output, hasMore) => {
    for (const { stage, level, text } of output) {
      advance(
        stages,
        stages.findIndex(({ name }) => name === stage),
      );
      head(stage);
      print(level ? { type: "notice", level, text } : { type: "output", stream: "stdout", text });
    }
    if (!hasMore) advance(stages, stages.length);
  };
}
