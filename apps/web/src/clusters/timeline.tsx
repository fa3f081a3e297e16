import { isFailure } from "@lazy/core/tasks/statuses";
import clsx from "clsx";
import type { ReactNode } from "react";
import type { Lane, TimelineCheck } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Link } from "@/ui/link";
import { describeDuration, useNow } from "@/ui/time";
import { CheckBar, checkSpan } from "./check-bars";
import { QueueChecks } from "./queue-checks";
import { timeScale } from "./time-scale";
import { ACCEPT, BARS, TimelineLegend } from "./timeline-legend";

function barOf({ kind, ending }: Lane["turns"][number]): { name: string; look: string } {
  if (isFailure(ending)) return BARS.broken;
  return kind === "work" || kind === "review" ? BARS[kind] : BARS.other;
}

/** More lanes than this are drawn closer, so that a stack of them fits on a screen. */
const ROOMY_LANES = 13;

type Props = { project: string; lanes: Lane[]; checks: TimelineCheck[] };

/** A lane for the driver and for each child, with its turns, reviews, checks and accepts over time. */
export function Timeline({ project, lanes, checks }: Props): ReactNode {
  const isLive = lanes.some(({ status }) => status === "working") || checks.some(({ ended_at }) => !ended_at);
  const now = useNow(isLive ? 1000 : null);
  const spanOf = ({ queued_at, ended_at }: Lane["turns"][number]) => {
    const from = Date.parse(queued_at);
    return { from, to: ended_at ? Date.parse(ended_at) : Math.max(now, from) };
  };
  const spans = lanes.flatMap(({ turns, accepts }) => [
    ...turns.map(spanOf),
    ...accepts.map(({ at }) => ({ from: Date.parse(at), to: Date.parse(at) })),
  ]);
  spans.push(...checks.map((check) => checkSpan(check, now)));
  if (spans.length === 0) return <p className="text-soft">Nothing has run yet.</p>;
  const scale = timeScale(spans);
  const percent = (time: number) => `${100 * scale(time)}%`;
  const between = (from: number, to: number) => ({
    left: percent(from),
    width: `${100 * (scale(to) - scale(from))}%`,
  });

  return (
    <div className="flex flex-col gap-2">
      <ol aria-label="Timeline" className="rows">
        {lanes.map((lane, at) => (
          <li
            key={lane.id}
            aria-label={lane.code}
            className={clsx("flex items-center gap-3 px-3", lanes.length > ROOMY_LANES ? "h-6" : "h-8")}
          >
            <Link
              href={taskPath(project, lane.code)}
              title={lane.goal}
              className="w-24 shrink-0 truncate text-soft text-xs hover:text-ink sm:w-40"
            >
              {at === 0 ? <span className="font-medium text-ink">Driver</span> : lane.code}
            </Link>
            <div className="relative mr-1 h-full flex-1">
              {lane.turns.map((turn) => {
                const { from, to } = spanOf(turn);
                const started = turn.started_at ? Date.parse(turn.started_at) : to;
                const { name, look } = barOf(turn);
                const label = `Turn ${turn.sequence}: ${name.toLowerCase()}, ${describeDuration(to - started)}`;
                return (
                  <span key={turn.sequence}>
                    <span
                      title="Queued"
                      className="absolute inset-y-0 my-auto h-0.5 bg-edge"
                      style={between(from, started)}
                    />
                    {turn.started_at && (
                      <Link
                        href={`${taskPath(project, lane.code)}/turns`}
                        title={label}
                        aria-label={label}
                        className={clsx(
                          "absolute inset-y-0 my-auto h-3 min-w-1 rounded-sm ring-1 ring-panel",
                          look,
                          at === 0 && "opacity-55",
                          !turn.ending && "motion-safe:animate-pulse",
                        )}
                        style={between(started, to)}
                      />
                    )}
                  </span>
                );
              })}
              {checks
                .filter(({ tasks }) => tasks.includes(lane.code))
                .map((check) => (
                  <CheckBar key={check.id} check={check} now={now} between={between} />
                ))}
              {lane.accepts.map(({ commit, at: time }) => (
                <span
                  key={commit}
                  role="img"
                  aria-label="Accepted"
                  title={`Accepted as ${commit.slice(0, 7)}`}
                  className={clsx("absolute inset-y-0 my-auto -ml-1", ACCEPT)}
                  style={{ left: percent(Date.parse(time)) }}
                />
              ))}
            </div>
          </li>
        ))}
      </ol>
      <TimelineLegend hasChecks={checks.length > 0} from={Math.min(...spans.map(({ from }) => from))} />
      <QueueChecks project={project} checks={checks} now={now} />
    </div>
  );
}
