import { reseal } from "@lazy/engine/features/install/reseal";
import { createSecrets } from "@lazy/engine/kernel/secrets";
import { refusalOf } from "@lazy/testkit/api-client";
import { startByHand } from "@lazy/testkit/hand-runner";
import { modelFronts, WORKSPACE_ID } from "@lazy/testkit/model-fronts";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const KEY = "sk-dummy-0123456789-abcd";
const SECRET_KEY = "s".repeat(32);
const server = await startTestServer({ env: { LAZY_SECRET_KEY: SECRET_KEY }, control: false });
const model = await startModelServer({ key: KEY, script: () => ({ status: 404, message: "No such model" }) });
afterAll(() => Promise.all([server.close(), model.close()]));
const { api, engine } = server;
const team = "default";
const fronts = modelFronts(KEY);

function save(front, more = {}) {
  model.front = fronts[front];
  return api.teams.setModelKey.mutate({ team, key: KEY, endpoint: model.url, ...more });
}
const whyNot = async (front, more) => (await refusalOf(save(front, more))).message;

describe("the key test", () => {
  test.each([
    ["an ordinary endpoint", "anthropic", undefined, { protocol: "messages", auth: "x-api-key" }],
    ["an ordinary endpoint", "openai", undefined, { protocol: "responses", auth: "bearer" }],
    ["a public list of models", "openai", "publicList", { protocol: "responses" }],
    ["a public list of models", "anthropic", "publicList", { auth: "bearer" }],
    ["a list that is closed to it", "openai", "closedList", { protocol: "responses" }],
    ["an endpoint that takes only bearer tokens", "anthropic", "bearerOnly", { auth: "bearer" }],
    ["an endpoint that answers a wrong key with 400", "openai", "wrongKeyIs400", { auth: "bearer" }],
    ["an endpoint with only Chat Completions", "openai", "chatOnly", { protocol: "chat_completions" }],
  ])("at %s, proves a good key for %s and refuses a wrong one", async (_, provider, front, found) => {
    expect(await save(front, { provider })).toMatchObject({ is_proven: true, ...found });
    expect(await refusalOf(save(front, { provider, key: "sk-wrong" }))).toMatchObject({
      code: "key_rejected",
      message: expect.stringMatching(/refused this key|cannot tell that the key works/),
    });
  });

  test("needs no key where the endpoint needs none, and claims no proof there", async () => {
    expect(await save("open", { key: undefined })).toMatchObject({ auth: "none", is_proven: false });
    expect(await save("open", { key: "anything" })).toMatchObject({ auth: "x-api-key", is_proven: false });
    for (const front of [undefined, "publicList"])
      expect(await whyNot(front, { key: undefined })).toContain("needs a key");
  });

  test.each(["anthropic", "openai"])("does not take a web page for %s's API", async (provider) => {
    expect(await whyNot("webPage", { provider })).toContain("answered with a web page (status 200)");
  });

  test("does not pass an endpoint that only fails", async () => {
    model.front = async () => Response.json({}, { status: 500 });
    const saving = api.teams.setModelKey.mutate({ team, key: KEY, endpoint: model.url });
    expect((await refusalOf(saving)).message).toContain("status 500");
  });

  test("asks for the workspace of a key that has none", async () => {
    expect(await whyNot("needsWorkspace")).toContain('Add the header "anthropic-workspace-id');
    const headers = { "anthropic-workspace-id": "wrkspc_other" };
    expect(await whyNot("needsWorkspace", { headers })).toContain("refused the header");
  });

  test("tries only the protocol and the scheme that it is given", async () => {
    expect(await whyNot("bearerOnly", { auth: "x-api-key" })).toContain("refused this key");
    expect(await whyNot("chatOnly", { provider: "openai", protocol: "responses" })).toContain("status 404");
  });

  test.each(["Bearer ", " bearer  "])("drops %j before a pasted key", async (prefix) => {
    expect(await save(undefined, { key: prefix + KEY })).toMatchObject({ is_proven: true });
  });

  test.each(["/", "/v1", "/v1/", "/v1/chat/completions", "/v1/models "])("drops a typed %j", async (end) => {
    expect((await save(undefined, { endpoint: model.url + end })).endpoint).toBe(model.url);
  });

  test.each([
    [{ key: undefined, endpoint: undefined }, "give the key"],
    [{ protocol: "responses" }, "speaks messages"],
    [{ headers: { Host: "elsewhere" } }, "host is set by Lazy"],
    [{ headers: { "x-note": "a\r\nb: c" } }, "unusual characters"],
    [{ headers: { "X-Api-Key": "another" } }, "carries the key"],
  ])("refuses %j", async (more, why) => expect(await whyNot(undefined, more)).toContain(why));
});

test("a price stays with its endpoint until list prices are asked for, and goes to no other", async () => {
  const price = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
  await save(undefined, { price });
  expect((await save(undefined, { endpoint: `${model.url}/v1/` })).price).toEqual(price);
  expect((await save(undefined, { price: null })).price).toBeNull();

  await save(undefined, { price });
  const other = await startModelServer({ key: KEY });
  expect((await save(undefined, { endpoint: other.url })).price).toBeNull();
  await other.close();
});

describe("a page that shows an older key", () => {
  const remove = (more = {}) => api.teams.removeModelKey.mutate({ team, ...more });
  const stored = async () =>
    (await api.teams.get.query({ team })).model_keys.find((key) => key.provider === "anthropic");

  test("neither replaces nor removes the newer one, and is told what is stored", async () => {
    const { updated_at: expected_updated_at } = await save(undefined);
    const { is_proven: _, ...newer } = await save("open", { key: "sk-dummy-0123456789-wxyz" });
    for (const call of [
      () => save(undefined, { expected_updated_at }),
      () => remove({ expected_updated_at }),
    ])
      expect(await refusalOf(call())).toMatchObject({
        code: "edit_conflict",
        message: expect.stringContaining(`the Anthropic key ending in wxyz (${model.url}`),
      });
    expect(await stored()).toEqual(newer);

    for (const _ of ["first", "repeated"]) await remove({ expected_updated_at: newer.updated_at });
    expect(await whyNot(undefined, { expected_updated_at })).toContain("someone has removed the key");
    expect(await stored()).toBeUndefined();
  });

  test("is what all but one of several forms become that save at once", async () => {
    await remove();
    const saves = ["a", "b", "c"].map((form_id) => save(undefined, { form_id, expected_updated_at: null }));
    const endings = await Promise.all(
      saves.map((one) =>
        one.then(
          () => "saved",
          (error) => error.data.lazy.code,
        ),
      ),
    );
    expect(endings.sort()).toEqual(["edit_conflict", "edit_conflict", "saved"]);
  });

  test("may save again after its own save, but not after someone else's", async () => {
    const form = { form_id: "mine", expected_updated_at: (await save(undefined)).updated_at };
    await save(undefined, form);
    expect(await save("open", { ...form, key: "sk-dummy-0123456789-wxyz" })).toMatchObject({ hint: "wxyz" });
    await save(undefined);
    expect(await whyNot(undefined, form)).toContain("Yours was not saved");
  });
});

test("headers reach the runner, and their values are in no view and no row, before and after a reseal", {
  tags: "long",
}, async () => {
  const headers = { " Anthropic-Workspace-Id": ` ${WORKSPACE_ID} ` };
  const saved = await save("needsWorkspace", { headers });
  expect(saved.header_names).toEqual(["anthropic-workspace-id"]);
  const { run } = await startByHand(server, (await createProject(server, { "lazy.toml": "" })).project);
  expect(run.model).toMatchObject({ key: KEY, headers: { "anthropic-workspace-id": WORKSPACE_ID } });
  const shown = [saved, await api.teams.get.query({ team }), await api.teams.audit.query({ team })];
  expect(JSON.stringify([shown, await engine.db.modelKey.findMany()])).not.toContain(WORKSPACE_ID);

  const newKey = "n".repeat(32);
  await reseal({ ...engine, secrets: createSecrets(newKey, SECRET_KEY) });
  const row = await engine.db.modelKey.findFirstOrThrow({ where: { provider: "anthropic" } });
  expect(createSecrets(newKey).open(row.sealedHeaders, row.teamId)).toContain(WORKSPACE_ID);
  await reseal({ ...engine, secrets: createSecrets(SECRET_KEY, newKey) });
});

test("a key that was stored with no protocol or scheme has its provider's usual ones", async () => {
  await save(undefined);
  await engine.db.modelKey.updateMany({ data: { protocol: null, auth: null } });
  const { run } = await startByHand(server, (await createProject(server, { "lazy.toml": "" })).project);
  expect(run.model).toMatchObject({ protocol: "messages", auth: "x-api-key", key: KEY, headers: {} });
});

test("an agent that cannot work over its key's protocol is refused at the start, unless its profile names another", {
  tags: "long",
}, async () => {
  await save("chatOnly", { provider: "openai" });
  const { project } = await createProject(server, { "lazy.toml": "" });
  const configure = (toml) => api.settings.save.mutate({ project, toml });
  const opencode = 'harness = "acp", command = ["opencode", "acp"], credential = "openai"';
  await configure(`agents.open = { ${opencode} }`);
  const { code: task } = await api.tasks.create.mutate({ project, goal: "Work" });
  const whyNotWith = async (agent) =>
    (await refusalOf(api.tasks.start.mutate({ project, task, agent }))).message;
  expect(await whyNotWith("codex")).toMatch(/codex speaks only OpenAI Responses.*speaks Chat Completions/);
  expect(await whyNotWith("open")).toContain("Name one in its profile");
  expect((await refusalOf(configure('agents.codex.protocol = "chat_completions"'))).message).toContain(
    "codex speaks responses",
  );

  await configure('agent.agent_id = "codex"\nagents.codex.protocol = "responses"');
  expect((await startByHand(server, project)).run.model).toMatchObject({ protocol: "responses" });
});
