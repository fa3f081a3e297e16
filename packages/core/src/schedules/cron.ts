import { Cron } from "croner";
import cronstrue from "cronstrue";
import { messageOf } from "../errors";
import { LIMITS } from "../limits";
import { lineInput } from "../text/inputs";

export type Timing = { cron: string; timezone: string };

const FORM = 'Give minute, hour, day of month, month and day of week, as in "30 2 * * mon-fri".';

/**
 * The next times after `after`, by the zone's clock. A time that daylight saving skips comes at the change,
 * and one that it repeats comes once.
 */
export function nextTimes({ cron, timezone }: Timing, after: Date, count: number): Date[] {
  return new Cron(cron, { timezone, mode: "5-part" }).nextRuns(count, after);
}

export function nextTime(timing: Timing, after: Date): Date | null {
  return nextTimes(timing, after, 1)[0] ?? null;
}

export function describeCron(cron: string): string {
  return cronstrue.toString(cron, { use24HourTimeFormat: true, verbose: true });
}

function whyNotCron(cron: string): string | null {
  const fields = cron.split(" ").length;
  if (fields !== 5 && !cron.startsWith("@")) return `it has ${fields} of the 5 fields`;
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
      message: `"${timeZone}" is no time zone. Give one such as Europe/Berlin, America/New_York or UTC.`,
    });
  }
});

/** As `2027-03-28 03:00`, by the zone's clock. */
export function clockTime(at: Date, timeZone: string): string {
  return at.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
}
