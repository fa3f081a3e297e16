import clsx from "clsx";
import type { ReactNode } from "react";
import type { Lane } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Link } from "@/ui/link";
import { describeDuration, useNow } from "@/ui/time";
import { timeScale } from "./time-scale";

const BARS = {
  work: { name: "Work", look: "bg-accent" },
  review: { name: "Review", look: "bg-warn" },
  other: { name: "Question or sync", look: "bg-faint" },
  broken: { name: "Crashed or failed", look: "bg-bad" },
};
const ACCEPT = "size-2.5 rotate-45 rounded-xs bg-good ring-2 ring-panel";

function barOf({ kind, ending }: Lane["turns"][number]): { name: string; look: string } {
  if (ending === "crashed" || ending === "failed") return BARS.broken;
  return kind === "work" || kind === "review" ? BARS[kind] : BARS.other;
}

/** A lane for the driver and for each child, with its turns, reviews and accepts over time. */
export function Timeline({ project, lanes }: { project: string; lanes: Lane[] }): ReactNode {
  const now = useNow(lanes.some(({ status }) => status === "working") ? 1000 : null);
  const spanOf = ({ queued_at, ended_at }: Lane["turns"][number]) => {
    const from = Date.parse(queued_at);
    return { from, to: ended_at ? Date.parse(ended_at) : Math.max(now, from) };
  };
  const spans = lanes.flatMap(({ turns, accepts }) => [
    ...turns.map(spanOf),
    ...accepts.map(({ at }) => ({ from: Date.parse(at), to: Date.parse(at) })),
  ]);
  if (spans.length === 0) return <p className="text-soft">Nothing has run yet.</p>;
  const scale = timeScale(spans);
  const percent = (time: number) => `${100 * scale(time)}%`;
  const between = (from: number, to: number) => ({
    left: percent(from),
    width: `${100 * (scale(to) - scale(from))}%`,
  });
  const clock = (time: number) =>
    new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

  return (
    <div className="flex flex-col gap-2">
      <ol aria-label="Timeline" className="rows">
        {lanes.map((lane, at) => (
          <li key={lane.id} aria-label={lane.code} className="flex h-8 items-center gap-3 px-3">
            <Link
              href={taskPath(project, lane.code)}
              title={lane.goal}
              className="w-24 shrink-0 truncate text-soft text-xs hover:text-ink sm:w-40"
            >
              {at === 0 ? <span className="font-medium text-ink">Driver</span> : lane.code}
            </Link>
            <div className="relative mr-1 h-3 flex-1">
              {lane.turns.map((turn) => {
                const { from, to } = spanOf(turn);
                const started = turn.started_at ? Date.parse(turn.started_at) : to;
                const { name, look } = barOf(turn);
                const label = `Turn ${turn.sequence}: ${name.toLowerCase()}, ${describeDuration(to - started)}`;
                return (
                  <span key={turn.sequence}>
                    <span
                      title="Queued"
                      className="absolute top-1.25 h-0.5 bg-edge"
                      style={between(from, started)}
                    />
                    {turn.started_at && (
                      <Link
                        href={`${taskPath(project, lane.code)}/turns`}
                        title={label}
                        aria-label={label}
                        className={clsx(
                          "absolute inset-y-0 min-w-1 rounded-sm ring-1 ring-panel",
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
              {lane.accepts.map(({ commit, at: time }) => (
                <span
                  key={commit}
                  role="img"
                  aria-label="Accepted"
                  title={`Accepted as ${commit.slice(0, 7)}`}
                  className={clsx("absolute top-px -ml-1", ACCEPT)}
                  style={{ left: percent(Date.parse(time)) }}
                />
              ))}
            </div>
          </li>
        ))}
      </ol>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-faint text-xs">
        {Object.values(BARS).map(({ name, look }) => (
          <span key={name} className="flex items-center gap-1.5">
            <span className={clsx("h-2 w-3 rounded-xs", look)} />
            {name}
          </span>
        ))}
        <span className="flex flex-1 items-center gap-1.5">
          <span className={clsx(ACCEPT, "scale-75")} />
          Accepted
        </span>
        From {clock(Math.min(...spans.map(({ from }) => from)))}, with pauses shortened
      </div>
    </div>
  );
}
