import fc from "fast-check";
import { expect, test } from "vitest";
import { nextToEvict } from "./shares";

const folders = fc.array(
  fc.record({
    team: fc.constantFrom("a", "b", "c"),
    bytes: fc.nat(100),
    usedAt: fc.nat(),
    isBusy: fc.boolean(),
  }),
  { maxLength: 30 },
);
const sum = (some: { bytes: number }[]) => some.reduce((total, { bytes }) => total + bytes, 0);

test("eviction takes a team's oldest, never from a team within its share, and ends only when it can do no more", () => {
  const property = fc.property(folders, fc.nat(1000), (given, budget) => {
    let all = given;
    const ofTeam = (team: string) => all.filter((one) => one.team === team);
    const isOverShare = (team: string) =>
      sum(ofTeam(team)) > budget / new Set(all.map((one) => one.team)).size;
    for (;;) {
      const next = nextToEvict(all, budget, ({ isBusy }) => !isBusy);
      if (!next) break;
      expect([sum(all) > budget, isOverShare(next.team), next.isBusy]).toEqual([true, true, false]);
      expect(ofTeam(next.team).filter(({ isBusy, usedAt }) => !isBusy && usedAt < next.usedAt)).toEqual([]);
      all = all.filter((one) => one !== next);
    }
    if (sum(all) > budget) expect(all.filter(({ team, isBusy }) => isOverShare(team) && !isBusy)).toEqual([]);
  });
  fc.assert(property, { seed: 17 });
});
