import fc from "fast-check";
import { expect, test } from "vitest";
import { allows, ROLES } from "./roles";
import { cappedRole, lifetimeInput, NO_LIMITS, refuseScope, TOKEN_SCOPES } from "./tokens";

test("a token may do what both its scope and its owner's role allow, and nothing else", () => {
  for (const role of ROLES)
    for (const scope of TOKEN_SCOPES)
      for (const need of ["read", "steer", "administer", "own"])
        expect(allows(cappedRole(role, scope), need), `${role} ${scope} ${need}`).toBe(
          allows(role, need) && !refuseScope({ ...NO_LIMITS, scope }, need),
        );
});

test.for([
  ["30d", 30 * 86_400_000],
  [" 12 H ", 12 * 3_600_000],
  ["90m", 5_400_000],
  ["2w", 14 * 86_400_000],
  ["100y", 36_500 * 86_400_000],
  ["Never", null],
])("the lifetime %j is read as %j milliseconds", ([text, ms]) => {
  expect(lifetimeInput.parse(text)).toBe(ms);
});

test("no other text gives a token that lasts for ever, or for no time, or past the limit", () => {
  const near = fc.stringMatching(/^-?\d{0,15}(\.\d)? ?[a-z]{0,2}$/);
  fc.assert(
    fc.property(fc.oneof(near, fc.string()), (text) => {
      const { success, data } = lifetimeInput.safeParse(text);
      return !success || (Number.isInteger(data) && data >= 1000 && data <= 36_500 * 86_400_000);
    }),
    { seed: 1, numRuns: 3000, examples: [[""], ["0d"], ["30"], ["101y"], ["1.5h"]] },
  );
});
