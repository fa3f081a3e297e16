import { isSeriousFlag } from "@lazy/core/evidence/flags";
import { describeUndeclared } from "@lazy/core/evidence/risks";
import type { TaskView } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { CircleDashed, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { LineCounts } from "@/changes/line-counts";
import { SeriousFlags } from "@/evidence/accept-evidence";
import { CheckMark } from "@/evidence/evidence-marks";
import { Callout, Points } from "@/ui/callout";
import { WithCode } from "@/ui/with-code";
import { QueueRow } from "./queue-row";

function warningsOf(task: TaskView): string[] {
  const messages = task.accept_warnings.map(({ message }) => message);
  return [...new Set(task.final ? messages : [describeUndeclared(task), ...messages])];
}

function Planned({ task, place, warnings }: { task: TaskView; place: number; warnings: string[] }) {
  const { check, check_command, flags } = task.evidence;
  return (
    <QueueRow
      project={task.project}
      task={task}
      mark={place}
      aside={
        <>
          <code className="text-faint">{task.head?.slice(0, 7)}</code>
          <span className="text-faint">{plural(task.diff_stat.files, "file")}</span>
          <LineCounts {...task.diff_stat} />
          {check_command && (
            <span className="flex items-center gap-1 sm:w-27">
              <CheckMark check={check} />
              {!check && (
                <>
                  <CircleDashed className="text-warn" />
                  Not checked
                </>
              )}
            </span>
          )}
        </>
      }
    >
      {task.landing === "merge" && <p>It lands with a merge commit over its commits.</p>}
      <SeriousFlags flags={flags} />
      {warnings.map((warning) => (
        <p key={warning} className="flex gap-1">
          <TriangleAlert className="mt-0.5 text-warn" />
          <span className="min-w-0 whitespace-pre-wrap">
            <WithCode text={warning} />
          </span>
        </p>
      ))}
    </QueueRow>
  );
}

/** The tasks that will be accepted, by target, each with all that its own Accept dialog would warn of. */
export function AcceptPlan({ tasks }: { tasks: TaskView[] }): ReactNode {
  const [first, ...others] = tasks.map(warningsOf);
  const ofAll = others.length ? (first ?? []).filter((one) => others.every((own) => own.includes(one))) : [];
  const hasCheck = tasks.some(({ evidence }) => evidence.check_command);
  return (
    <>
      {ofAll.length > 0 && (
        <Callout tone="warning" title="Worth knowing about each of them">
          <Points points={ofAll} />
        </Callout>
      )}
      {[...new Set(tasks.map(({ target }) => target))].map((target) => (
        <section key={target} aria-label={`To land on ${target}`} className="flex flex-col gap-1.5">
          <div className="flex flex-wrap items-baseline justify-between gap-x-4">
            <h3 className="wrap-anywhere font-medium">
              To land on <code>{target}</code>
            </h3>
            {hasCheck && <p className="text-faint text-xs">Each lands only if the check passes with it.</p>}
          </div>
          <ol className="rows">
            {tasks
              .filter((task) => task.target === target)
              .map((task, at) => (
                <Planned
                  key={task.id}
                  task={task}
                  place={at + 1}
                  warnings={warningsOf(task).filter((warning) => !ofAll.includes(warning))}
                />
              ))}
          </ol>
        </section>
      ))}
    </>
  );
}

/** For beside the button, since a long list scrolls its risks out of view. */
export function RiskCount({ tasks }: { tasks: TaskView[] }): ReactNode {
  const counts = {
    "with a serious flag": tasks.filter(({ flags }) => flags.some(isSeriousFlag)).length,
    "with a warning": tasks.filter((task) => warningsOf(task).length > 0).length,
  };
  const parts = Object.entries(counts).flatMap(([words, count]) => (count ? `${count} ${words}` : []));
  return (
    parts.length > 0 && (
      <p className="flex flex-1 items-center gap-1.5 text-soft text-xs max-sm:-order-1 max-sm:basis-full">
        <TriangleAlert className="text-warn" />
        {parts.join(", ")}
      </p>
    )
  );
}
