import { randomUUID } from "node:crypto";
import { objectPath } from "@lazy/core/runner/lfs-batch";
import { previewLabel } from "@lazy/core/tasks/previews";
import { expect } from "vitest";
import { appRouter } from "../../api/src/router";
import { apiClient, refusalOf } from "./api-client";
import { startByHand } from "./hand-runner";
import { createHostedProject } from "./hosted-project";
import { objectOf } from "./lfs";
import { createProject } from "./projects";
import { storedRows } from "./stored-rows";
import { startTestServer } from "./test-server";
import { upload } from "./uploads";

/** A team with some of everything, callers who should not reach it, and every way in which they can try. */
export async function startTenancyBench() {
  const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" }, control: false });
  const { project } = await createProject(server);
  const MARK = "unmistakable";
  const ended = await startByHand(server, project);
  while (await ended.run.finish());
  const { name, run } = await startByHand(server, project, { goal: `Something ${MARK}`, code: "work" });
  await run.attach("log", MARK);
  const [attached] = (await server.api.tasks.show.query(name)).evidence.files;
  const given = await upload(server, project, "given.log", MARK);
  const { attachments } = await server.api.tasks.edit.mutate({ ...name, attachments: [given.id] });
  await server.api.teams.create.mutate({ team: "rivals" });
  const outsider = await server.addMember("rivals", "owner");
  const viewer = await server.addMember("default", "viewer");
  const removed = await server.addMember("default", "owner");
  await server.api.teams.removeMember.mutate({ team: "default", email: removed.email });
  const revoked = await server.api.tokens.create.mutate({ name: "revoked" });
  await server.api.tokens.revoke.mutate(revoked);

  const SCHEDULE = { name: "nightly" };
  await server.api.schedules.save.mutate({ project, ...SCHEDULE, cron: "0 3 * * *", goal: MARK });

  const id = randomUUID();
  /** An input that fits every procedure and tool, and names things that belong to the team `default`. */
  const input = {
    ...name,
    team: "default",
    tasks: [name.task],
    task_id: name.task,
    task_ids: [name.task],
    query: MARK,
    goal: "Goal",
    feedback: "Words",
    question: "Why?",
    message: "Words",
    tag: "tag",
    toml: "",
    turn: 1,
    parent: "main",
    source: "topic",
    files: [{ path: "lazy.toml" }],
    item_id: "item",
    resolution: "acknowledge",
    key: "sk-key",
    role: "viewer",
    draft_id: id,
    accept_id: id,
    accept_ids: [id],
    ticket: "ticket",
    commit: run.branch.head,
    base: run.branch.head,
    head: run.branch.head,
    path: "README.md",
    side: "new",
    from: 1,
    to: 1,
    text: "Words",
    version: null,
    id,
    email: server.email,
    confirm: project,
    is_admin: true,
    name: "NAME",
    value: "a-long-value",
    url: `${server.url}/hook`,
    model: "model",
    ...{ input: 1, output: 1, cache_read: 1, cache_write: 1 },
    timeout_ms: 0,
    cron: "0 3 * * *",
    check: "check",
    label: previewLabel(run.task.id, "web"),
  };

  const procedures = Object.entries(appRouter._def.procedures).map(([path, { _def }]) => ({
    path,
    type: _def.type,
  }));
  /** These lead to an account, and are tried with their own tokens in account.test.ts, members.test.ts and the CLI's tests. */
  const OPEN =
    /^(account\.(setupNeeded|setUp|invitation|register|offersGithub|waysIn|signUp|mailResetLink|resetPassword)|logins\.(begin|finish))$/;
  const OF_NO_TEAM =
    /^(account\.|tokens\.|sessions\.|logins\.|install\.|connectors\.(?!ofTeam)|everywhere\.|teams\.create$|github\.(app|\w+App|offerInstallations)$)/;
  const NOT_FOR_VIEWERS = ["teams.invitations", "teams.audit", "imports.labels"];
  const guarded = procedures.filter(({ path }) => !OPEN.test(path));
  const forPeople = guarded.filter(({ path }) => !path.startsWith("runner."));
  const forRunners = guarded.filter((procedure) => !forPeople.includes(procedure));
  const forOperator = forPeople.filter(({ path }) => path.startsWith("install."));
  const inATeam = forPeople.filter(({ path }) => !OF_NO_TEAM.test(path));

  function call(token, { path, type }) {
    const procedure = path.split(".").reduce((router, key) => router[key], apiClient(server.url, token));
    if (type !== "subscription")
      return procedure[type === "query" ? "query" : "mutate"]({
        ...input,
        ...(path.startsWith("schedules.") && SCHEDULE),
        ...(path === "tasks.finishPairing" && { from: input.head }),
      });
    return new Promise((resolve, onError) => {
      const onData = (data) => resolve([data, live.unsubscribe()]);
      const live = procedure.subscribe(input, { onData, onError });
    });
  }

  async function codesFor(token, tried) {
    expect(tried.length).toBeGreaterThan(5);
    const codes = {};
    for (const procedure of tried) codes[procedure.path] = (await refusalOf(call(token, procedure))).code;
    return codes;
  }
  const all = (tried, code) => Object.fromEntries(tried.map(({ path }) => [path, code]));

  const post = (body) => ({ method: "POST", body: JSON.stringify(body) });
  // People push only to a hosted project, so only there does a refused upload prove anything.
  const lfs = `/git/${await createHostedProject(server, "default/hosted", { file: "text" })}.git/info/lfs`;
  const object = objectOf(MARK);
  const uploads = [
    [`${lfs}/objects/batch`, post({ operation: "upload", objects: [object] })],
    [`${lfs}/${objectPath(object)}`, { method: "PUT", body: MARK }],
  ];
  /** The requests that each route of the web app is tried with. Null where it has no data of a team to give. */
  const ROUTES = {
    "api/auth/[...nextauth]": null,
    "api/health": null,
    "api/openapi.json": null,
    "api/health/web": null,
    "api/metrics": { read: [], admin: [["/api/metrics"]] },
    "api/trpc/[trpc]": { read: [[`/api/trpc/tasks.show?input=${JSON.stringify(name)}`]], admin: [] },
    "api/mcp": {
      read: [
        [
          "/api/mcp",
          post({
            jsonrpc: "2.0",
            id: 1,
            method: "tools/call",
            params: { name: "lazy_show", arguments: input },
          }),
        ],
      ],
      admin: [],
    },
    "api/attachments/[[...path]]": {
      read: [given, ...attachments].map(({ url }) => [new URL(url).pathname]),
      admin: [[`/api/attachments?project=${project}&name=log`, { method: "PUT", body: "text" }]],
    },
    "api/export": { read: [], admin: [[`/api/export?project=${project}`], ["/api/export?team=default"]] },
    "api/files/[[...path]]": {
      read: [[new URL(attached.url).pathname]],
      admin: [["/api/files?path=log&caption=Mine&bytes=4", { method: "PUT", body: "text" }]],
    },
    "api/webhooks/[forge]": { read: [], admin: [["/api/webhooks/github", post({})]] },
    "git/[...path]": {
      read: [
        [`/git/${project}.git/info/refs?service=git-upload-pack`],
        [`/git/${project}.git/git-upload-pack`, { method: "POST", body: "0000" }],
        [`${lfs}/objects/batch`, post({ operation: "download", objects: [object] })],
        [`${lfs}/${objectPath(object)}`],
        [`${lfs}/locks`],
      ],
      admin: [
        [`/git/${project}.git/info/refs?service=git-receive-pack`],
        [`/git/${project}.git/git-receive-pack`, { method: "POST", body: "0000" }],
        ...uploads,
      ],
    },
  };

  async function isServed(token, [path, init]) {
    const headers = {
      "content-type": "application/x-git-upload-pack-request",
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await fetch(server.url + path, { ...init, headers });
    return response.ok && !(await response.text()).includes('"isError":true');
  }

  for (const request of uploads) expect(await isServed(server.token, request)).toBe(true);

  const everything = () => storedRows(server.engine, ["Pulse", "ApiToken", "bullmq"]);

  return {
    server,
    MARK,
    ended,
    outsider,
    viewer,
    removed,
    revoked,
    SCHEDULE,
    project,
    uploads,
    input,
    procedures,
    OPEN,
    OF_NO_TEAM,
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
  };
}
