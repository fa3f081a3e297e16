import clsx from "clsx";
import { Brain, Info } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/ui/callout";
import { Markdown } from "@/ui/markdown";
import { SCROLLS } from "@/ui/scrolls";
import { Fold, Verbatim } from "./fold";
import type { Step } from "./to-steps";
import { ToolCall } from "./tool-call";

function OneStep({ step, running }: { step: Step; running: boolean }) {
  switch (step.type) {
    case "text":
      return (
        <div className="py-1">
          <Markdown text={step.text} />
        </div>
      );
    case "tool":
      return <ToolCall step={step} running={running} />;
    case "thinking":
      return (
        <Fold
          line={
            <>
              <Brain className="text-faint" />
              Thinking
            </>
          }
        >
          <Verbatim text={step.text} />
        </Fold>
      );
    case "output":
      return (
        // Reversed, so that a long output scrolls from its end.
        <div
          {...SCROLLS}
          className={clsx(
            "flex max-h-96 flex-col-reverse overflow-y-auto rounded-lg border bg-inset px-3 py-2 text-xs",
            step.stream === "stderr" && "text-soft",
          )}
        >
          <pre className="wrap-anywhere whitespace-pre-wrap">{step.text}</pre>
          {step.stream === "stderr" && <p className="text-faint">stderr</p>}
        </div>
      );
    case "notice":
      if (step.level !== "info") return <Callout tone={step.level}>{step.text}</Callout>;
      return (
        <p className="wrap-anywhere flex gap-2 whitespace-pre-wrap py-0.5 text-faint">
          <Info className="mt-0.75" />
          {step.text}
        </p>
      );
  }
}

export function Steps({ steps, running }: { steps: Step[]; running: boolean }): ReactNode {
  return steps.map((step) => (
    <div key={step.seq} data-seq={step.seq}>
      <OneStep step={step} running={running} />
    </div>
  ));
}
