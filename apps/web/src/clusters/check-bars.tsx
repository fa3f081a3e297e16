import { nameSome } from "@lazy/core/text/name-some";
import clsx from "clsx";
import { Check, Ellipsis, Minus, X } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { TimelineCheck } from "@/client/trpc";
import { describeDuration } from "@/ui/time";
import type { Span } from "./time-scale";

export const OUTCOMES = {
  passed: { word: "Passed", icon: Check, look: "border-good bg-good/20 text-good" },
  failed: { word: "Failed", icon: X, look: "border-bad bg-bad/20 text-bad" },
  running: { word: "Running", icon: Ellipsis, look: "border-warn bg-warn/20 text-warn" },
  cut: { word: "Cut short", icon: Minus, look: "border-faint border-dashed text-faint" },
};

export type Outcome = (typeof OUTCOMES)[keyof typeof OUTCOMES];

export function outcomeOf({ result, started_at, ended_at }: TimelineCheck): Outcome {
  if (result) return OUTCOMES[result];
  if (ended_at) return OUTCOMES.cut;
  return started_at ? OUTCOMES.running : { ...OUTCOMES.running, word: "Queued" };
}

/** A check that has not begun spans its wait. */
export function checkSpan({ queued_at, started_at, ended_at }: TimelineCheck, now: number): Span {
  const from = Date.parse(started_at ?? queued_at);
  return { from, to: ended_at ? Date.parse(ended_at) : Math.max(now, from) };
}

export function checkName({ cause, tasks }: TimelineCheck): string {
  return {
    final: "Check after the final",
    asked: "Check on request",
    accept: "Check at an accept",
    stack: `Stack of ${tasks.length}`,
    target: "The cluster's branch alone",
    bisect: "Check on an earlier tip",
  }[cause];
}

type BoxProps = {
  outcome: Outcome;
  className: string;
  label?: string;
  title?: string;
  style?: CSSProperties;
};

/** A check is outlined, where a turn is solid. Its icon shows if there is room. */
export function CheckBox({ outcome: { icon: Icon, look }, className, label, ...rest }: BoxProps): ReactNode {
  const name = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  return (
    <span {...name} {...rest} className={clsx("flex bg-panel", className)}>
      <span
        className={clsx("@container flex flex-1 items-center justify-center rounded-[inherit] border", look)}
      >
        <Icon strokeWidth={3} className="@max-[7px]:hidden size-2.5" />
      </span>
    </span>
  );
}

type Props = { check: TimelineCheck; now: number; between: (from: number, to: number) => CSSProperties };

/** A check in a task's lane. A stack's is as high as the lane, so that its members make one column. */
export function CheckBar({ check, now, between }: Props): ReactNode {
  const { from, to } = checkSpan(check, now);
  const outcome = outcomeOf(check);
  const isStack = check.cause === "stack";
  const label = `${checkName(check)}: ${outcome.word.toLowerCase()}, ${describeDuration(to - from)}`;
  return (
    <CheckBox
      outcome={outcome}
      label={label}
      title={isStack ? `${label}\n${nameSome(check.tasks)}` : label}
      className={clsx("absolute min-w-1", isStack ? "inset-y-0" : "inset-y-0 my-auto h-3 rounded-sm")}
      style={between(from, to)}
    />
  );
}
