import type { ScheduleRunView, ScheduleView } from "@lazy/core/schedules/views";
import { CircleAlert, CircleMinus, SkipForward } from "lucide-react";
import { type ReactNode, useState } from "react";
import { taskPath } from "@/client/use-place";
import { Status } from "@/tasks/status";
import { Link } from "@/ui/link";
import { ZonedTime } from "./zoned-time";

const SHOWN_AT_FIRST = 5;
const LATE_MS = 5 * 60_000;
const ROW = "flex gap-x-4 gap-y-0.5 px-3 py-1.5 max-sm:flex-wrap";

function Outcome({ run: { task, quiet, outcome, times } }: { run: ScheduleRunView }) {
  if (task && !quiet) return <Status task={task} />;
  const [Icon, word] = quiet
    ? [CircleMinus, "Nothing to do"]
    : outcome === "skipped"
      ? [SkipForward, "Skipped"]
      : [CircleAlert, "Could not start"];
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Icon className={outcome === "failed" ? "text-bad" : "text-faint"} />
      {times > 1 ? `${word}, ${times} times` : word}
    </span>
  );
}

function Run({ run, schedule: { project, timezone } }: { run: ScheduleRunView; schedule: ScheduleView }) {
  const { task, at, due_at, reason } = run;
  const how = !due_at ? "by hand" : Date.parse(at) - Date.parse(due_at) > LATE_MS && "made up";
  const cells = (
    <>
      <span className="shrink-0 text-soft sm:w-36">
        <ZonedTime at={at} timezone={timezone} />
      </span>
      <span className="wrap-anywhere min-w-0 max-sm:order-1 max-sm:basis-full">
        {task?.code ?? <span className="text-soft">{reason}</span>}
        {task && how && <span className="ml-2 text-faint text-xs">{how}</span>}
      </span>
      <span className="ml-auto flex h-5 text-soft">
        <Outcome run={run} />
      </span>
    </>
  );
  if (!task) return <div className={ROW}>{cells}</div>;
  return (
    <Link href={taskPath(project, task.code)} className={`${ROW} -outline-offset-2 hover:bg-inset`}>
      {cells}
    </Link>
  );
}

export function ScheduleRuns({ schedule }: { schedule: ScheduleView }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const { runs } = schedule;
  if (runs.length === 0) return <p className="px-3 py-1.5 text-faint">No runs yet.</p>;
  return (
    <>
      {runs.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map((run) => (
        <Run key={`${run.at} ${run.task?.id}`} {...{ run, schedule }} />
      ))}
      {!showsAll && runs.length > SHOWN_AT_FIRST && (
        <button
          type="button"
          className="w-full px-3 py-1.5 text-left text-faint -outline-offset-2 hover:bg-inset"
          onClick={() => setShowsAll(true)}
        >
          Show earlier runs
        </button>
      )}
    </>
  );
}
