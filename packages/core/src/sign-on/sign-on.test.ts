import fc from "fast-check";
import { expect, test } from "vitest";
import { isAtLeast, ROLES } from "../access/roles";
import { readGroups, readProfile } from "./claims";
import { parseTeamMap, rolesOf, withChosenRole, withMappedRole } from "./team-map";

const QUICK = { seed: 24, numRuns: 300 };
const role = fc.constantFrom(...ROLES);

test("a map gives back any group's name, whatever signs it holds", () => {
  const group = fc.stringMatching(/^[a-z/][a-zA-Z=:,/ -]{0,20}[a-z]$/);
  fc.assert(
    fc.property(group, role, (group, role) => {
      const entry = `${group.replaceAll(",", "%2C")}=shop:${role}`;
      expect(parseTeamMap([entry])).toEqual([{ group, team: "shop", role }]);
    }),
    QUICK,
  );
});

test.for([
  ["developers", "as GROUP=TEAM:ROLE"],
  ["developers=shop", "as GROUP=TEAM:ROLE"],
  [" =shop:member", "as GROUP=TEAM:ROLE"],
  ["developers=Shop:member", "a-z, 0-9"],
  ["developers=account:member", "its own pages"],
  ["developers=shop:boss", "use viewer, member, admin, owner"],
])("the map's entry %j is refused with the way to write it", ([entry, advice]) => {
  expect(() => parseTeamMap([entry])).toThrow(advice);
});

test("the highest role of a person's groups counts, and a group's name must match exactly", () => {
  const map = parseTeamMap(["leads=shop:admin", "all=shop:viewer", "all=docs:member", "Ops=ops:owner"]);
  expect(Object.fromEntries(rolesOf(map, ["all", "leads", "ops"]))).toEqual({
    shop: "admin",
    docs: "member",
  });
});

test("whatever the map gives and takes, a role given by hand is never lowered, and is all that stays", () => {
  fc.assert(
    fc.property(fc.option(role), fc.array(fc.option(role)), (byHand, mapped) => {
      const start = withChosenRole(null, byHand);
      let standing = start;
      for (const given of mapped) {
        standing = withMappedRole(standing, given);
        const held = [byHand, given].filter(Boolean);
        expect(standing?.role).toBe(held.find((one) => held.every((other) => isAtLeast(one, other))));
      }
      expect(withMappedRole(standing, null)).toEqual(start);
    }),
    QUICK,
  );
});

test.for([
  [{ groups: ["a", 1, "b"] }, "groups", ["a", "b"]],
  [{ groups: [] }, "groups", []],
  [{ groups: "only" }, "groups", ["only"]],
  [{ realm_access: { roles: ["a"] } }, "realm_access.roles", ["a"]],
  [{ "https://example.test/groups": ["a"] }, "https://example.test/groups", ["a"]],
  [{}, "groups", "missing"],
  [{ groups: null }, "groups", []],
  [{}, "constructor.name", "missing"],
  [{ _claim_names: { groups: "src1" } }, "groups", "overflowed"],
  [{ hasgroups: true }, "groups", "overflowed"],
  [{ hasgroups: true }, "roles", "missing"],
])("in %j, the claim %s is %j", ([claims, claim, groups]) => {
  expect(readGroups(claims, claim)).toEqual(groups);
});

test("any claims give a name that is one short line", () => {
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: "binary", maxLength: 300 }));
  fc.assert(
    fc.property(value, value, (name, preferred_username) => {
      expect(readProfile({ name, preferred_username, email: "a@example.test" }).name).toMatch(
        /^\P{Cc}{1,100}$/u,
      );
    }),
    QUICK,
  );
});
