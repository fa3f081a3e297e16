import { outputOf, type Stage } from "@lazy/core/runner/trial";
import {
  ChevronRight,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleMinus,
  CircleStop,
  LoaderCircle,
  TriangleAlert,
} from "lucide-react";
import { Collapsible } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { TrialReading } from "@/client/trpc";
import { Log } from "@/ui/log";
import { Duration, describeDuration } from "@/ui/time";
import { WithCode } from "@/ui/with-code";
import { useIntoView } from "./use-into-view";

const TITLES = {
  checkout: "Checkout",
  tools: "Tools",
  install: "Install",
  setup: "Setup",
  services: "Services",
  check: "Check",
};

const STATES = {
  waiting: { word: "Waiting", mark: <Circle className="text-faint" /> },
  running: { word: "Running", mark: <LoaderCircle className="text-accent motion-safe:animate-spin" /> },
  passed: { word: "Passed", mark: <CircleCheck className="text-good" /> },
  failed: { word: "Failed", mark: <CircleAlert className="text-bad" /> },
  stopped: { word: "Stopped", mark: <CircleStop className="text-faint" /> },
  skipped: { word: "Skipped", mark: <CircleMinus className="text-faint" /> },
};

const WARNED = { word: "Passed with warnings", mark: <TriangleAlert className="text-warn" /> };

function StageRow({ stage, output, follows }: { stage: Stage; output: string; follows: boolean }) {
  const { name, state, started_at, seconds, problem, warnings } = stage;
  const [chosen, choose] = useState<boolean>();
  const isOpen = output !== "" && (chosen ?? state !== "passed");
  const { word, mark } = state === "passed" && warnings.length > 0 ? WARNED : STATES[state];
  const isCurrent = state === "running" || state === "failed";
  // The log's box stops growing at some dozen lines.
  const height = output.split("\n", 20).length;
  const item = useIntoView<HTMLLIElement>(follows && isCurrent && `${state} ${height}`);
  const line = (
    <>
      {mark}
      <span className={started_at ? "flex-1 font-medium" : "flex-1 text-soft"}>{TITLES[name]}</span>
      <span className="text-faint text-xs tabular-nums">
        {word}
        {started_at && " · "}
        {seconds === null
          ? started_at && <Duration from={started_at} to={null} />
          : describeDuration(seconds * 1000)}
      </span>
    </>
  );
  const row = "flex h-9 w-full items-center gap-2.5 px-3 text-left";
  return (
    <Collapsible.Root asChild open={isOpen} onOpenChange={choose}>
      <li ref={item} className="scroll-mb-4">
        {output ? (
          <Collapsible.Trigger className={`group -outline-offset-2 hover:bg-hover ${row}`}>
            {line}
            <ChevronRight className="size-3 text-faint transition-transform group-aria-expanded:rotate-90" />
          </Collapsible.Trigger>
        ) : (
          <div className={`${row} pr-8.5`}>{line}</div>
        )}
        {problem && (
          <p className="wrap-anywhere whitespace-pre-wrap pr-3 pb-2.5 pl-9">
            <WithCode text={problem} />
          </p>
        )}
        <Collapsible.Content>
          <Log label={`Output of ${name}`} text={output} />
        </Collapsible.Content>
        {warnings.map((warning) => (
          <p key={warning} className="wrap-anywhere whitespace-pre-wrap pr-3 pb-2.5 pl-9 text-soft">
            <span className="font-medium text-warn">Warning: </span>
            <WithCode text={warning} />
          </p>
        ))}
      </li>
    </Collapsible.Root>
  );
}

export function TrialStages({
  reading: { trial, output },
  follows,
}: {
  reading: TrialReading;
  follows: boolean;
}): ReactNode {
  return (
    <ol aria-label="Stages of the trial" className="rows">
      {trial.stages.map((stage) => (
        <StageRow
          key={`${trial.id}.${stage.name}`}
          stage={stage}
          output={outputOf(output, stage.name)}
          follows={follows}
        />
      ))}
    </ol>
  );
}
