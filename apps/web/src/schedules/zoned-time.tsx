import type { ReactNode } from "react";

const FORM = {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
} as const;

/** A time by the clock of a schedule's zone. Its title has the reader's own. */
export function ZonedTime({ at, timezone }: { at: string | Date; timezone: string }): ReactNode {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return (
    <time
      dateTime={date.toISOString()}
      title={`${date.toLocaleString()}, your time`}
      className="whitespace-nowrap tabular-nums"
    >
      {date.toLocaleString(undefined, { ...FORM, year, timeZone: timezone })}
    </time>
  );
}

export function NextTimes({ times, timezone }: { times: (string | Date)[]; timezone: string }): ReactNode {
  return (
    <span className="inline-flex flex-wrap gap-x-3">
      {times.map((at, index) => (
        <span key={String(at)} className={index ? "text-faint" : undefined}>
          <ZonedTime at={at} timezone={timezone} />
        </span>
      ))}
    </span>
  );
}
