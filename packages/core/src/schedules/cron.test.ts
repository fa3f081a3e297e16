import fc from "fast-check";
import { expect, test } from "vitest";
import { clockTime, cronInput, describeCron, nextTimes, timezoneInput } from "./cron";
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

test("around a change of the clocks, each time of day comes when the clock first reaches it, from whenever one asks", () => {
  const STEP = HOUR / 4;
  // The reference reads the clock every quarter of an hour, from a day before the change to a day after.
  const days = [
    ["Europe/Berlin", "2027-03-28"],
    ["Europe/Berlin", "2027-10-31"],
    ["America/New_York", "2027-03-14"],
    ["America/New_York", "2027-11-07"],
    ["America/Santiago", "2027-09-05"],
    ["America/Santiago", "2027-04-04"],
    ["Australia/Lord_Howe", "2027-04-04"],
    ["Australia/Lord_Howe", "2027-10-03"],
  ].map(([timezone, day]) => {
    const instants = Array.from({ length: 3 * 96 }, (_, at) => Date.parse(day) - 24 * HOUR + at * STEP);
    const clock = instants.map((at) => [at, Date.parse(`${clockTime(new Date(at), timezone)}Z`)]);
    return { timezone, clock };
  });
  const some = (...values) => fc.subarray(values, { minLength: 1 });
  const cases = [fc.constantFrom(...days), some(0, 15, 30, 45), some(0, 1, 2, 3, 14, 23), fc.nat(20 * HOUR)];
  fc.assert(
    fc.property(...cases, ({ timezone, clock }, minutes, hours, offset) => {
      const wanted = clock
        .map((_, at) => new Date(clock[0][1] + at * STEP))
        .filter(
          (reading) => minutes.includes(reading.getUTCMinutes()) && hours.includes(reading.getUTCHours()),
        );
      const after = clock[0][0] + 12 * HOUR + offset;
      const reached = new Set(wanted.map((reading) => clock.find(([, shown]) => shown >= +reading)?.[0]));
      const expected = [...reached].filter((at) => at > after && at < after + 24 * HOUR).slice(0, 6);
      const found = nextTimes(
        { cron: `${minutes} ${hours} * * *`, timezone },
        new Date(after),
        expected.length,
      );
      expect(found.map(Number)).toEqual(expected);
    }),
    { seed: 22, numRuns: 150 },
  );
});

test("a schedule with several times a day neither doubles nor loses the one in the changing hour", () => {
  expect(times("0 2,14 * * *", "Europe/Berlin", "2027-10-30T20:00Z", 2)).toEqual([
    "10-31T00:00",
    "10-31T13:00",
  ]);
  expect(times("0 2,14 * * *", "Europe/Berlin", "2027-03-27T20:00Z", 2)).toEqual([
    "03-28T01:00",
    "03-28T12:00",
  ]);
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
  ["@reboot", "none of @hourly"],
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
