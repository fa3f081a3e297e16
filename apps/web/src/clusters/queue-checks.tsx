import { plural } from "@lazy/core/text/plural";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { TimelineCheck } from "@/client/trpc";
import { TaskLinks } from "@/tasks/task-links";
import { describeDuration } from "@/ui/time";
import { CheckBox, checkName, checkSpan, OUTCOMES, outcomeOf } from "./check-bars";

const NAMED = 8;

type Props = { project: string; checks: TimelineCheck[]; now: number };

/** The landing queue's checks in words, oldest first, for whoever cannot point at a bar. */
export function QueueChecks({ project, checks, now }: Props): ReactNode {
  const ofQueue = checks.filter(({ cause }) => cause !== "final" && cause !== "asked");
  if (ofQueue.length === 0) return null;
  const failed = ofQueue.filter((check) => outcomeOf(check) === OUTCOMES.failed).length;
  return (
    <details className="group/checks text-xs">
      <summary className="flex w-fit list-none items-center gap-1.5 py-1 text-soft hover:text-ink">
        {plural(ofQueue.length, "check")} in the landing queue{failed > 0 && `, ${failed} failed`}
        <ChevronRight className="size-3 text-faint transition-transform group-open/checks:rotate-90" />
      </summary>
      <ol aria-label="Checks in the landing queue" className="rows mt-1">
        {ofQueue.map((check) => {
          const outcome = outcomeOf(check);
          const { from, to } = checkSpan(check, now);
          return (
            <li key={check.id} className="flex flex-wrap gap-x-3 gap-y-0.5 px-3 py-1.5">
              <span className="flex h-4.5 w-20 items-center gap-1.5 font-medium">
                <CheckBox outcome={outcome} className="size-3 rounded-sm" />
                {outcome.word}
              </span>
              <span className="text-soft max-sm:flex-1 sm:w-40">{checkName(check)}</span>
              <span
                className={clsx(
                  "wrap-anywhere min-w-0 flex-1 max-sm:order-1 max-sm:basis-full",
                  check.cause === "target" && "max-sm:hidden",
                )}
              >
                {check.cause !== "target" && <TaskLinks project={project} codes={check.tasks} most={NAMED} />}
              </span>
              <span className="text-faint tabular-nums">{describeDuration(to - from)}</span>
            </li>
          );
        })}
      </ol>
    </details>
  );
}
