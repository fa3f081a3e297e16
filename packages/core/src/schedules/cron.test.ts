import fc from "fast-check";
import { expect, test } from "vitest";
import { clockTime, cronInput, describeCron, nextTime, nextTimes, timezoneInput } from "./cron";
import { runCode } from "./runs";

const HOUR = 3600_000;
const times = (cron, timezone, after, count) =>
  nextTimes({ cron, timezone }, new Date(after), count).map((at) => at.toISOString().slice(5, 16));

test("a time that the clocks skip comes at the change, and one that they repeat comes once", () => {
  expect(times("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00Z", 3)).toEqual([
    "03-27T01:30",
    "03-28T01:00",
    "03-29T00:30",
  ]);
  expect(times("30 2 * * *", "Europe/Berlin", "2027-10-30T00:00Z", 3)).toEqual([
    "10-30T00:30",
    "10-31T00:30",
    "11-01T01:30",
  ]);
});

test("an hourly schedule goes on through the repeated hour", () => {
  expect(times("0 * * * *", "Europe/Berlin", "2027-10-30T23:30Z", 3)).toEqual([
    "10-31T00:00",
    "10-31T01:00",
    "10-31T02:00",
  ]);
});

test("a daily schedule comes once on each day around a change of the clocks, however late each run is made", () => {
  const changes = [
    ["Europe/Berlin", "2027-03-28"],
    ["Europe/Berlin", "2027-10-31"],
    ["America/New_York", "2027-03-14"],
    ["America/New_York", "2027-11-07"],
    ["America/Santiago", "2027-09-05"],
    ["Australia/Lord_Howe", "2027-04-04"],
    ["Australia/Lord_Howe", "2027-10-03"],
  ];
  const cases = [fc.constantFrom(...changes), fc.nat(4), fc.nat(59), fc.nat(2 * HOUR)];
  fc.assert(
    fc.property(...cases, ([timezone, day], hour, minute, lateMs) => {
      const timing = { cron: `${minute} ${hour} * * *`, timezone };
      let now = new Date(Date.parse(day) - 48 * HOUR);
      const days = Array.from({ length: 4 }, () => {
        const due = nextTime(timing, now);
        now = new Date(due.getTime() + lateMs);
        return Date.parse(clockTime(due, timezone).slice(0, 10)) / (24 * HOUR);
      });
      expect(days.map((one) => one - days[0])).toEqual([0, 1, 2, 3]);
    }),
    { seed: 22, numRuns: 100 },
  );
});

test.for([
  [" 30  2 * *\tMON-FRI ", "At 02:30, Monday through Friday"],
  ["@daily", "At 00:00, every day"],
  ["0 9 L * *", "At 09:00, on the last day of the month"],
])("%j reads as: %s", ([typed, words]) => {
  expect(describeCron(cronInput.parse(typed))).toBe(words);
});

test.for([
  ["0 3 * *", "it has 4 of the 5 fields"],
  ["* * * * * *", "it has 6 of the 5 fields"],
  ["61 * * * *", "minute: 61"],
  ["0 0 31 2 *", "no such day ever comes"],
  ["2:30 * * * *", "colon"],
  ["every day at 3 am", "illegal characters"],
  ["@reboot", "@reboot"],
])("%j is refused by name", ([typed, cause]) => {
  const [{ message }] = cronInput.safeParse(typed).error.issues;
  expect(message).toContain(`"${typed}" is no cron expression`);
  expect(message).toContain(cause);
});

test("an unknown time zone is refused by name", () => {
  expect(timezoneInput.safeParse("Berlin").error.issues[0].message).toContain('"Berlin" is no time zone');
});

test("a run's code has the day by the schedule's clock, and leaves room for a number", () => {
  const at = new Date("2027-03-01T23:30Z");
  expect(runCode("deps", at, "Asia/Tokyo")).toBe("deps-2027-03-02");
  expect(`${runCode("x".repeat(63), at, "UTC")}-9999`).toHaveLength(63);
});
