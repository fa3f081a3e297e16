import { expect, test } from "vitest";
import { timeScale } from "./time-scale";

test("work keeps its proportions, and a night between two turns takes little room", () => {
  const night = 36_000_000;
  const at = timeScale([
    { from: night, to: night + 4000 },
    { from: 0, to: 6000 },
    { from: 1000, to: 2000 },
  ]);
  expect([0, 3000, 6000, night, night + 4000].map((time) => Math.round(10_400 * at(time)))).toEqual([
    0, 3000, 6000, 6400, 10_400,
  ]);
});
