import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatLease, LEASE_HEADER } from "@lazy/core/runner/lease-refs";
import { objectPath } from "@lazy/core/runner/lfs-batch";
import { refusalOf } from "@lazy/testkit/api-client";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { git } from "@lazy/testkit/repositories";
import { startTenancyBench } from "@lazy/testkit/tenancy-bench";
import { afterAll, expect, test } from "vitest";
import { TOOLS } from "./mcp/handler";

// Generated from the router, the table of tools and the web app's folders, so that nothing new can be left
// out.

const {
  server,
  MARK,
  ended,
  outsider,
  viewer,
  removed,
  revoked,
  SCHEDULE,
  project,
  input,
  uploads,
  NOT_FOR_VIEWERS,
  guarded,
  forPeople,
  forRunners,
  forOperator,
  inATeam,
  call,
  codesFor,
  all,
  lfs,
  object,
  ROUTES,
  isServed,
  everything,
  name,
  run,
} = await startTenancyBench();
afterAll(() => server.close());

test("every route of the web app is among those that are tried", () => {
  const files = readdirSync(join(import.meta.dirname, "../../../apps/web/src/app"), { recursive: true });
  const routes = files.filter((file) => /(^|\/)route\.\w+$/.test(file)).map(dirname);
  expect(routes.sort()).toEqual(Object.keys(ROUTES).sort());
});

test.for([
  ["nobody", null, "unauthenticated"],
  ["a revoked token", revoked.token, "unauthenticated"],
  ["the token of an ended turn", ended.run.turn_token, "unauthenticated"],
  ["a member of another team", outsider.token, "not_found"],
  ["a removed member", removed.token, "not_found"],
  ["a viewer", viewer.token, "forbidden"],
])(
  "%s reads and changes nothing that they should not, by any procedure, tool or route",
  async ([, token, code]) => {
    const before = await everything();
    const isViewer = token === viewer.token;
    const isRead = ({ path, type }) => type !== "mutation" && !NOT_FOR_VIEWERS.includes(path);
    const refused = code === "unauthenticated" ? guarded : inATeam.filter((one) => !isViewer || !isRead(one));
    expect(await codesFor(token, refused)).toEqual(all(refused, code));

    if (code !== "unauthenticated") {
      expect(await codesFor(token, forRunners)).toEqual(all(forRunners, "forbidden"));
      for (const one of forOperator) expect((await refusalOf(call(token, one))).code).toBe("forbidden");
      const reads = forPeople.filter((one) => isRead(one) && ![...refused, ...forOperator].includes(one));
      const answers = await Promise.all(
        reads.map((one) => call(token, one).catch((error) => error.data.lazy)),
      );
      const seen = JSON.stringify(answers);
      expect([seen.includes(MARK), seen.includes(project)]).toEqual([isViewer, isViewer]);
      expect(seen).not.toMatch(/"code":"(internal|forbidden)"|sealed|Hash/);
    }

    const tools = mcpClient(server.url, token ?? "");
    for (const tool of TOOLS) {
      if (
        isViewer &&
        (tool.offeredTo.includes("reader") || ["lazy_wait", "lazy_schedule_list"].includes(tool.name))
      )
        continue;
      const isOffered = tool.offeredTo.includes("reader") || tool.offeredTo.includes("builder");
      const { error } = await tools.call(tool.name, {
        ...input,
        ...(tool.name.includes("schedule") && SCHEDULE),
      });
      expect(error?.code, tool.name).toBe(isOffered || code === "unauthenticated" ? code : "forbidden");
    }

    for (const { read, admin } of Object.values(ROUTES).filter(Boolean)) {
      for (const request of read) expect(await isServed(token, request), request[0]).toBe(isViewer);
      for (const request of admin) expect(await isServed(token, request), request[0]).toBe(false);
    }
    expect(await everything()).toEqual(before);
  },
);

test("another team's task is not found by its id through one's own project, nor by git", async () => {
  await outsider.api.projects.create.mutate({ project: "rivals/own" });
  expect(
    await refusalOf(outsider.api.tasks.show.query({ project: "rivals/own", task: run.task.id })),
  ).toMatchObject({ code: "not_found" });
  const url = `${server.url.replace("://", `://me:${outsider.token}@`)}/git/${project}.git`;
  await expect(git(server.scratch, "ls-remote", url)).rejects.toThrow("not found");
  await expect(run.git("ls-remote", `${server.url}/git/rivals/own.git`)).rejects.toThrow("409");
});

test("to know an LFS object's hash gives no way to it, through one's own project or a lease on another", async () => {
  await outsider.api.projects.create.mutate({ project: "rivals/art" });
  const own = `${server.url}/git/rivals/art.git/info/lfs`;
  const headers = { authorization: `Bearer ${outsider.token}` };
  expect((await fetch(`${own}/${objectPath(object)}`, { headers })).status).toBe(404);
  const offer = await fetch(`${own}/objects/batch`, { ...uploads[0][1], headers });
  expect((await offer.json()).objects[0].actions).toHaveProperty("upload");

  const leased = { authorization: `Bearer ${server.runnerToken}`, [LEASE_HEADER]: formatLease(run.lease) };
  for (const [path, init] of [[`${lfs}/${objectPath(object)}`], ...uploads]) {
    expect((await fetch(server.url + path, { ...init, headers: leased })).status).toBe(409);
    expect(await isServed(run.turn_token, [path, init])).toBe(false);
  }
});

test("a viewer is offered no action", async () => {
  expect(await viewer.api.tasks.show.query(name)).toMatchObject({ status: "working", actions: [] });
});

test("a person cannot act as a runner, a runner not as a person, and an agent as neither", async () => {
  expect(await codesFor(server.token, forRunners)).toEqual(all(forRunners, "forbidden"));
  expect(await codesFor(server.runnerToken, forPeople)).toEqual(all(forPeople, "forbidden"));
  expect(await codesFor(run.turn_token, guarded)).toEqual(all(guarded, "forbidden"));
});

test("a token can be revoked only by its owner", async () => {
  const [token] = await server.api.tokens.list.query();
  expect(await refusalOf(outsider.api.tokens.revoke.mutate(token))).toMatchObject({ code: "not_found" });
});
