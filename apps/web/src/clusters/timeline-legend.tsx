import clsx from "clsx";
import type { ReactNode } from "react";
import { CheckBox, OUTCOMES } from "./check-bars";

export const BARS = {
  work: { name: "Work", look: "bg-accent" },
  review: { name: "Review", look: "bg-warn" },
  other: { name: "Plan, question or sync", look: "bg-faint" },
  broken: { name: "Crashed or failed", look: "bg-bad" },
};
export const ACCEPT = "size-2.5 rotate-45 rounded-xs bg-good ring-2 ring-panel";

const LINE = "flex flex-wrap items-center gap-x-4 gap-y-1";
const ENTRY = "flex items-center gap-1.5";

export function TimelineLegend({ hasChecks, from }: { hasChecks: boolean; from: number }): ReactNode {
  const start = new Date(from).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <div className="flex flex-col gap-1 text-faint text-xs">
      <div className={LINE}>
        {Object.values(BARS).map(({ name, look }) => (
          <span key={name} className={ENTRY}>
            <span className={clsx("h-2 w-3 rounded-xs", look)} />
            {name}
          </span>
        ))}
        <span className={ENTRY}>
          <span className={clsx(ACCEPT, "scale-75")} />
          Accepted
        </span>
      </div>
      {hasChecks && (
        <div className={LINE}>
          {Object.values(OUTCOMES).map((outcome) => (
            <span key={outcome.word} className={ENTRY}>
              <CheckBox outcome={outcome} className="size-3 rounded-sm" />
              Check {outcome.word.toLowerCase()}
            </span>
          ))}
          <span className={ENTRY}>
            <span className="h-4.5 w-3 border border-faint bg-faint/20" />
            Stack: one check of several children
          </span>
        </div>
      )}
      <p>From {start}, with pauses shortened</p>
    </div>
  );
}
