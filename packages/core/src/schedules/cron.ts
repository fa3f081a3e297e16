import { Cron } from "croner";
import cronstrue from "cronstrue";
import { messageOf } from "../errors";
import { LIMITS } from "../limits";
import { lineInput } from "../text/inputs";

export type Timing = { cron: string; timezone: string };

const FORM = 'Give minute, hour, day of month, month and day of week, as in "30 2 * * mon-fri"';

const NICKNAMES = ["@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];
const TWO_DAYS_MS = 2 * 86_400_000;

const cronIn = (timezone: string, cron: string) => new Cron(cron, { timezone, mode: "5-part" });

/**
 * The next time after `after`, by the zone's clock. A time that daylight saving skips comes at the change, and
 * one that it repeats comes once. A schedule for every hour just goes on through both.
 */
export function nextTime({ cron, timezone }: Timing, after: Date): Date | null {
  if (cron.split(" ")[1] === "*" || cron === "@hourly") return cronIn(timezone, cron).nextRun(after);
  // The library keeps that rule only for one time a day. So the clock's readings are counted in UTC, which has
  // no changes, and each is then placed in the zone alone.
  const readings = cronIn("UTC", cron);
  let reading = readings.nextRun(new Date(`${clockTime(after, timezone)}Z`));
  for (; reading; reading = readings.nextRun(reading)) {
    const alone = `${reading.getUTCMinutes()} ${reading.getUTCHours()} ${reading.getUTCDate()} ${reading.getUTCMonth() + 1} *`;
    const at = cronIn(timezone, alone).nextRun(new Date(reading.getTime() - TWO_DAYS_MS));
    if (at && at > after) return at;
  }
  return null;
}

export function nextTimes(timing: Timing, after: Date, count: number): Date[] {
  const next = count > 0 ? nextTime(timing, after) : null;
  return next ? [next, ...nextTimes(timing, next, count - 1)] : [];
}

export function describeCron(cron: string): string {
  return cronstrue.toString(cron, { use24HourTimeFormat: true, verbose: true });
}

function whyNotCron(cron: string): string | null {
  const fields = cron.split(" ").length;
  if (fields !== 5 && !cron.startsWith("@")) return `it has ${fields} of the 5 fields`;
  if (cron.startsWith("@") && !NICKNAMES.includes(cron)) return `it is none of ${NICKNAMES.join(", ")}`;
  // The library would take this for a date.
  if (cron.includes(":")) return "a field cannot have a colon";
  try {
    if (!nextTime({ cron, timezone: "UTC" }, new Date())) return "no such day ever comes";
    describeCron(cron);
    return null;
  } catch (error) {
    return messageOf(error)
      .replace(/^(CronPattern|Error): /, "")
      .replace(/\.$/, "");
  }
}

export const cronInput = lineInput(LIMITS.cronChars)
  .overwrite((cron) => cron.replace(/\s+/g, " "))
  .superRefine((cron, context) => {
    const fault = whyNotCron(cron);
    if (fault)
      context.addIssue({ code: "custom", message: `"${cron}" is no cron expression: ${fault}. ${FORM}` });
  });

export const timezoneInput = lineInput(LIMITS.nameChars).superRefine((timeZone, context) => {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    context.addIssue({
      code: "custom",
      message: `"${timeZone}" is no time zone. Give one such as Europe/Berlin, America/New_York or UTC`,
    });
  }
});

/** As `2027-03-28 03:00`, by the zone's clock. */
export function clockTime(at: Date, timeZone: string): string {
  return at.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
}
