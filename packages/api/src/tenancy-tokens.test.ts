import { mcpClient } from "@lazy/testkit/mcp-client";
import { startTenancyBench } from "@lazy/testkit/tenancy-bench";
import { afterAll, expect, test } from "vitest";
import { TOOLS } from "./mcp/handler";
import { OPERATIONS } from "./openapi/operations";

// Tokens with limits. What each must be refused follows from the API's reference, which is thereby tested too.

const {
  server,
  MARK,
  viewer,
  SCHEDULE,
  project,
  input,
  procedures,
  OPEN,
  OF_NO_TEAM,
  guarded,
  forPeople,
  forRunners,
  inATeam,
  call,
  codesFor,
  all,
  lfs,
  ROUTES,
  isServed,
  everything,
} = await startTenancyBench();
afterAll(() => server.close());

await server.api.projects.create.mutate({ project: "default/other" });
const SCOPES = ["read", "steer", "admin"];
const KINDS = [
  { scope: "read" },
  { scope: "steer" },
  { expires: "1h" },
  { only: "default" },
  { only: project },
  { only: project, scope: "steer", expires: "1h" },
  { only: "default/other" },
  { only: "rivals" },
];
const isAbove = (scope, kind) => SCOPES.indexOf(scope) > SCOPES.indexOf(kind.scope ?? "admin");
const isElsewhere = ({ only }) => Boolean(only) && !`${project}/`.startsWith(`${only}/`);

/** Whether a limit of this kind of token rules the call out. */
function isBeyond(kind, { path, type }) {
  const [scope, reach] = (type === "subscription" ? "read" : OPERATIONS[path][0]).split(" ");
  if (scope === "unlimited") return true;
  if (isAbove(scope, kind)) return true;
  if (reach === "account") return Boolean(kind.only);
  if (reach === "team") return Boolean(kind.only) && kind.only !== "default";
  const namesOnlyTheTeam = /^(usage\.|projects\.list)/.test(path);
  if (namesOnlyTheTeam) return kind.only === "rivals";
  return isElsewhere(kind) && !OF_NO_TEAM.test(path);
}

const BY_TOKEN = /this token|needs a token/i;
const outcome = (token, procedure) =>
  call(token, procedure).then(
    () => "",
    (error) => error.data.lazy.message,
  );

test.for(KINDS)(
  "the operator's token with the limits %o does no more, by any procedure, tool or route",
  async (kind) => {
    const { token } = await server.api.tokens.create.mutate({ name: "limited", ...kind });
    const before = await everything();
    const beyond = forPeople.filter((one) => isBeyond(kind, one));
    for (const one of beyond) expect(await outcome(token, one), one.path).toMatch(BY_TOKEN);
    expect(await codesFor(token, forRunners)).toEqual(all(forRunners, "forbidden"));

    const reads = forPeople.filter((one) => one.type !== "mutation" && !beyond.includes(one));
    const seen = JSON.stringify(
      await Promise.all(reads.map((one) => call(token, one).catch((error) => error.data.lazy))),
    );
    expect([seen.includes(MARK), seen.includes(project)]).toEqual([!isElsewhere(kind), !isElsewhere(kind)]);
    expect(seen).not.toMatch(/"code":"(internal|forbidden)"/);

    const tools = mcpClient(server.url, token);
    for (const { name, offeredTo } of TOOLS) {
      const isRead = offeredTo.includes("reader") || ["lazy_wait", "lazy_schedule_list"].includes(name);
      if (!isElsewhere(kind) && (isRead || kind.scope !== "read")) continue;
      const { error } = await tools.call(name, { ...input, ...(name.includes("schedule") && SCHEDULE) });
      expect(error?.message, name).toMatch(
        isRead || offeredTo.includes("builder") ? BY_TOKEN : /may not use/,
      );
    }

    for (const [route, { read, admin }] of Object.entries(ROUTES).filter(([, requests]) => requests)) {
      for (const request of read) {
        const reaches = !isElsewhere(kind) && !(kind.only?.includes("/") && request[0].startsWith(lfs));
        expect(await isServed(token, request), request[0]).toBe(reaches);
      }
      for (const request of admin) {
        const isRuledOut =
          isElsewhere(kind) ||
          isAbove(/export|metrics/.test(route) ? "admin" : "steer", kind) ||
          (route === "api/metrics" && kind.only) ||
          (kind.only?.includes("/") && (request[0].includes("team=") || request[0].startsWith(lfs)));
        if (isRuledOut) expect(await isServed(token, request), request[0]).toBe(false);
      }
    }
    expect(await everything()).toEqual(before);
  },
);

// A viewer's role refuses what the token lets through, so nothing is changed.
test.for(KINDS.filter((kind) => !isElsewhere(kind)))(
  "a token with the limits %o is refused nothing that the reference allows it",
  async (kind) => {
    const { token } = await viewer.api.tokens.create.mutate({ name: "limited", ...kind });
    for (const one of inATeam.filter((one) => !isBeyond(kind, one)))
      expect(await outcome(token, one), one.path).not.toMatch(BY_TOKEN);
  },
);

test("the reference says that a call takes no token exactly where it takes none", () => {
  const open = Object.keys(OPERATIONS).filter((path) => OPERATIONS[path][0] === "none");
  expect(open.sort()).toEqual(
    procedures
      .map(({ path }) => path)
      .filter((path) => OPEN.test(path))
      .sort(),
  );
});

test("an expired token is told so by every procedure, tool and route", async () => {
  const { id, token } = await server.api.tokens.create.mutate({ name: "old", expires: "1h" });
  await server.engine.db.apiToken.update({
    where: { id },
    data: { expiresAt: new Date("2026-03-04T05:06Z") },
  });
  const told = "expired on 2026-03-04 at 05:06 UTC. Make another";
  const headers = { authorization: `Bearer ${token}` };
  for (const { path } of guarded) {
    const response = await fetch(`${server.url}/api/trpc/${path}`, { headers });
    expect((await response.json()).error.data.lazy.message, path).toContain(told);
  }
  const tools = mcpClient(server.url, token);
  for (const { name } of TOOLS) expect((await tools.call(name, input)).error.message, name).toContain(told);
  for (const [route, requests] of Object.entries(ROUTES)) {
    if (!requests || route.includes("webhooks")) continue;
    for (const [path, init] of [...requests.read, ...requests.admin]) {
      const response = await fetch(server.url + path, { ...init, headers });
      expect([response.status, await response.text()], path).toEqual([401, expect.stringContaining(told)]);
    }
  }
});
