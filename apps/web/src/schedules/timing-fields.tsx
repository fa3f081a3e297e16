import { cronInput, describeCron, nextTimes, timezoneInput } from "@lazy/core/schedules/cron";
import { type ReactNode, useId } from "react";
import type { Draft } from "@/client/use-draft";
import { Button } from "@/ui/button";
import { options, TextField, VERBATIM } from "@/ui/field";
import { NextTimes } from "./zoned-time";

export const USUAL_TIMES = {
  "Every night": "0 3 * * *",
  Weekdays: "0 6 * * mon-fri",
  Mondays: "0 5 * * mon",
  Monthly: "0 5 1 * *",
};

/** The cron expression and the zone, with what they mean. */
export function TimingFields({ fields }: { fields: Draft }): ReactNode {
  const zones = useId();
  const cron = cronInput.safeParse(fields.typed("cron"));
  const timezone = timezoneInput.safeParse(fields.typed("timezone"));
  return (
    <div className="flex flex-col gap-2">
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField label="When, as cron" className="font-mono" {...VERBATIM} {...fields.bind("cron")} />
        <TextField label="Time zone" list={zones} {...VERBATIM} {...fields.bind("timezone")} />
        <datalist id={zones}>{options(Intl.supportedValuesOf("timeZone"))}</datalist>
      </div>
      <div className="flex flex-wrap gap-1">
        {Object.entries(USUAL_TIMES).map(([name, usual]) => (
          <Button
            key={name}
            tone={cron.data === usual ? "plain" : "quiet"}
            aria-pressed={cron.data === usual}
            onClick={() => fields.set({ cron: usual })}
          >
            {name}
          </Button>
        ))}
      </div>
      <p role="status" className="wrap-anywhere min-h-10 text-soft">
        {cron.success && timezone.success ? (
          <>
            {describeCron(cron.data)}.
            <br />
            Next:{" "}
            <NextTimes
              times={nextTimes({ cron: cron.data, timezone: timezone.data }, new Date(), 3)}
              timezone={timezone.data}
            />
          </>
        ) : (
          <span className="text-warn">{(cron.error ?? timezone.error)?.issues[0]?.message}.</span>
        )}
      </p>
    </div>
  );
}
