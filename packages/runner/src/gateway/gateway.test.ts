import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { STILL_WAITING } from "@lazy/core/runner/protocol";
import { agentOf, KEY, model, modelGateway, question, serve } from "@lazy/testkit/test-gateway";
import { expect, test } from "vitest";
import { createRepeat } from "../repeat";
import { mcpRoute } from "./mcp-route";

test("the real key replaces the agent's, and its other credentials do not pass", async () => {
  const server = await model();
  const { call } = await modelGateway(server.url);
  const headers = {
    "x-api-key": "dummy",
    authorization: "Bearer x",
    cookie: "a=b",
    "anthropic-version": "2023-06-01",
  };
  expect((await call("/v1/messages?beta=true&other=1", question(), headers)).status).toBe(200);
  expect(server.requests).toMatchObject([
    { path: "/v1/messages?beta=true", headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01" } },
  ]);
  expect(server.requests[0].headers).not.toHaveProperty("authorization");
  expect(server.requests[0].headers).not.toHaveProperty("cookie");
});

test("only the listed paths reach the model API", async () => {
  const server = await model();
  const { call } = await modelGateway(server.url);
  for (const path of [
    "/v1/files",
    "/v1/messages/batches",
    "/v1/messages/../files",
    `${server.url}/v1/messages`,
  ])
    expect((await call(path)).status, path).toBe(404);
  expect((await call("/v1/messages", "", {}, "DELETE")).status).toBe(405);
  expect((await call("/v1/messages", Buffer.alloc(33 * 2 ** 20))).status).toBe(413);
  expect(server.requests).toEqual([]);
  expect((await call("/v1/models", "", {}, "GET")).status).toBe(200);
});

test("usage is counted per model, from plain and streamed replies, and not for counting tokens", async () => {
  const { call, meter } = await modelGateway((await model()).url);
  const { usage } = JSON.parse((await call("/v1/messages", question({ model: "a" }))).body);
  await call("/v1/messages", question({ model: "b", stream: true }));
  await call("/v1/messages", question({ model: "b", stream: true }));
  await call("/v1/messages/count_tokens");
  expect(usage.output_tokens).toBeGreaterThan(1);
  expect(meter.total()).toMatchObject([
    {
      model: "a",
      requests: 1,
      output_tokens: usage.output_tokens,
      cache_write_tokens: usage.cache_creation_input_tokens,
    },
    { model: "b", requests: 2, input_tokens: 2 * usage.input_tokens, output_tokens: 2 * usage.output_tokens },
  ]);
});

test.each([
  [401, "invalid x-api-key", "bad_key"],
  [403, "Not allowed", "bad_key"],
  [400, "Your credit balance is too low to access the Anthropic API.", "no_credit"],
  [404, "model: nope", "unknown_model"],
  [400, "prompt is too long", undefined],
  [429, "Slow down", undefined],
  [529, "Overloaded", undefined],
])("a %i that says %j ends the turn as %s", async (status, message, cause) => {
  const { call, failures } = await modelGateway((await model(() => ({ status, message }))).url);
  expect((await call("/v1/messages")).status).toBe(status);
  expect(failures).toEqual(
    cause ? [{ kind: "failed", cause, detail: expect.stringContaining(message) }] : [],
  );
});

test.each([200, 401])(
  "a key that the endpoint echoes with a %i reaches neither the agent nor the outcome",
  async (status) => {
    const endpoint = await serve((_, response) =>
      response.writeHead(status, { "request-id": KEY }).end(`{"content":["Bad key ${KEY}!"]}`),
    );
    const { call, failures } = await modelGateway(endpoint);
    const answer = await call("/v1/messages");
    expect(answer.body).toBe('{"content":["Bad key [key]!"]}');
    expect(JSON.stringify([answer, failures])).not.toContain(KEY);
  },
);

test("a redirect is neither followed nor passed on", async () => {
  const elsewhere = await model();
  const location = `${elsewhere.url}/v1/messages`;
  const { call, failures } = await modelGateway(
    await serve((_, response) => response.writeHead(307, { location }).end()),
  );
  const answer = await call("/v1/messages");
  expect([answer.status, answer.headers.location, elsewhere.requests]).toEqual([502, undefined, []]);
  expect(failures).toMatchObject([{ cause: "model_unreachable" }]);
});

test("a pinned address is used in place of DNS", async () => {
  const server = await model();
  const host = `model.invalid:${new URL(server.url).port}`;
  const { call } = await modelGateway(`http://${host}`, { pinned_address: "127.0.0.1" });
  expect((await call("/v1/messages")).status).toBe(200);
  expect(server.requests[0].headers.host).toBe(host);
});

/** An endpoint that notes each connection. `drops` says whether to hang up on a connection's nth request. */
async function countingEndpoint(drops = (_nth: number) => false) {
  const requestsOn = new Map<Socket, number>();
  const url = await serve(({ socket }, response) => {
    const nth = (requestsOn.get(socket) ?? 0) + 1;
    requestsOn.set(socket, nth);
    if (drops(nth)) socket.destroy();
    else response.end('{"content":[]}');
  });
  return { url, requestsPerConnection: () => [...requestsOn.values()] };
}

test("a run's requests share one connection to the model, and no other run's", async () => {
  const { url, requestsPerConnection } = await countingEndpoint();
  const [one, other] = [await modelGateway(url), await modelGateway(url)];
  for (const { call } of [one, one, other, one]) expect((await call("/v1/messages")).status).toBe(200);
  expect(requestsPerConnection()).toEqual([3, 1]);
});

test("a request that meets a stale connection is sent again on a new one, to the pinned address", async () => {
  const { url, requestsPerConnection } = await countingEndpoint((nth) => nth === 2);
  const { call } = await modelGateway(url.replace("127.0.0.1", "model.invalid"), {
    pinned_address: "127.0.0.1",
  });
  expect([(await call("/v1/messages")).status, (await call("/v1/messages")).status]).toEqual([200, 200]);
  expect(requestsPerConnection()).toEqual([2, 1]);
});

test("a request that fails on a new connection is not sent again", async () => {
  const { url, requestsPerConnection } = await countingEndpoint(() => true);
  const { call } = await modelGateway(url);
  expect([(await call("/v1/messages")).status, requestsPerConnection()]).toEqual([502, [1]]);
});

test("an endpoint that hangs up is left to the agent's back-off", async () => {
  const { call, failures } = await modelGateway(await serve((request) => request.socket.destroy()));
  expect([(await call("/v1/messages")).status, failures]).toEqual([502, []]);
});

test("OpenAI's API gets the real key on its listed paths alone, and cached tokens are counted apart", async () => {
  const server = await model();
  const { call, meter } = await modelGateway(server.url, { protocol: "responses" });
  for (const path of ["/v1/messages", "/v1/files", "/v1/embeddings", "/v1/responses/resp_1/cancel"])
    expect((await call(path)).status, path).toBe(404);
  expect(server.requests).toEqual([]);

  const input = ["assistant", "user"].map((role) => ({ role, content: "Some words" }));
  const own = { authorization: "Bearer dummy", "openai-project": "other", "x-codex-window-id": "1" };
  const { usage } = JSON.parse((await call("/v1/responses", question({ input }), own)).body);
  await call("/v1/responses", question({ input, stream: true, model: "n" }));
  expect((await call("/v1/models", "", {}, "GET")).status).toBe(200);
  expect(server.requests[0].headers).toMatchObject({
    authorization: `Bearer ${KEY}`,
    "x-codex-window-id": "1",
  });
  expect(server.requests[0].headers).not.toHaveProperty("openai-project");
  const cached = usage.input_tokens_details.cached_tokens;
  expect(cached).toBeGreaterThan(0);
  const counts = {
    requests: 1,
    input_tokens: usage.input_tokens - cached,
    output_tokens: usage.output_tokens,
  };
  expect(meter.total()).toMatchObject([
    { model: "m", ...counts, cache_read_tokens: cached },
    { model: "n", ...counts },
  ]);
});

const streamOf = (...events: unknown[]) =>
  serve((request, response) => {
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    response.writeHead(200, { "content-type": "text/event-stream" }).write(body, () => request.socket.end());
  });

test("a reply that is cut off is counted, by estimate where the provider had not said", async () => {
  const words = "word".repeat(100);
  const anthropic = await modelGateway(
    await streamOf(
      { type: "message_start", message: { model: "m", usage: { input_tokens: 7, output_tokens: 1 } } },
      { type: "content_block_delta", delta: { type: "text_delta", text: words } },
    ),
  );
  const openai = await modelGateway(
    await streamOf(
      { type: "response.created", response: { model: "m", usage: null } },
      { type: "response.output_text.delta", delta: words },
    ),
    { protocol: "responses" },
  );
  await expect(anthropic.call("/v1/messages")).rejects.toThrow();
  for (const size of [4000, 6000])
    await expect(openai.call("/v1/responses", question().padEnd(size))).rejects.toThrow();
  expect(anthropic.meter.total()).toMatchObject([{ requests: 1, input_tokens: 7, output_tokens: 100 }]);
  expect(openai.meter.total()).toMatchObject([
    { requests: 2, input_tokens: 1500, cache_read_tokens: 1000, output_tokens: 200 },
  ]);
});

test("a request that the agent gives up is counted by its prompt, and none is made in the background", async () => {
  const givenUp = new AbortController();
  const { call, meter } = await modelGateway(await serve(() => givenUp.abort()), { protocol: "responses" });
  expect(await call("/v1/responses", question({ background: true }))).toMatchObject({ status: 400 });
  await expect(call("/v1/responses", question().padEnd(4000), {}, "POST", givenUp.signal)).rejects.toThrow();
  await expect.poll(meter.total).toMatchObject([{ model: "m", requests: 1, input_tokens: 1000 }]);
});

test.each([
  ["messages", "/v1/messages", { tools: [{ name: "Bash" }, { type: "web_search_20250305" }] }],
  ["messages", "/v1/messages", { tools: [{ type: "web_fetch_20250910" }] }],
  ["messages", "/v1/messages", { mcp_servers: [{ type: "url", url: "https://example.test" }] }],
  ["responses", "/v1/responses", { tools: [{ type: "web_search" }] }],
  ["responses", "/v1/responses", { tools: [{ type: "mcp", server_url: "https://example.test" }] }],
  ["chat_completions", "/v1/chat/completions", { web_search_options: {} }],
  ["chat_completions", "/v1/chat/completions", { plugins: [{ id: "web" }] }],
  ["chat_completions", "/v1/chat/completions", { model: "openai/gpt-5:online" }],
])("%s is asked to reach the web only where that is allowed: %s %j", async (protocol, path, asked) => {
  let requests = 0;
  const endpoint = await serve((_, response) => response.end(`{"output":[${++requests}]}`));
  const refused = await (await modelGateway(endpoint, { protocol })).call(path, question(asked));
  expect(refused).toMatchObject({ status: 400, body: expect.stringContaining("sandbox.allow_web_search") });
  const { call } = await modelGateway(endpoint, { protocol, allowsWebSearch: true });
  expect(await call(path, question(asked))).toMatchObject({ status: 200, body: '{"output":[1]}' });
});

test("a lack of credit that is reported inside a stream ends the turn, masked, and costs nothing", async () => {
  const error = { code: "insufficient_quota", message: `No quota for ${KEY}` };
  const endpoint = await streamOf({ type: "response.failed", response: { model: "m", error } });
  const { call, failures, meter } = await modelGateway(endpoint, { protocol: "responses" });
  await expect(call("/v1/responses")).rejects.toThrow();
  expect(failures).toMatchObject([{ cause: "no_credit", detail: expect.stringContaining("for [key]") }]);
  expect(meter.total()).toEqual([]);
});

test("a tool call is saved for, sent with the turn's token alone, and repeated under one key", async () => {
  const seen: Record<string, unknown>[] = [];
  const serverUrl = await serve((request, response) => {
    seen.push({ ...request.headers, saves });
    if (seen.length === 1) request.socket.destroy();
    else response.writeHead(seen.length === 2 ? 503 : 200).end("{}");
  });
  let saves = 0;
  const repeat = createRepeat(() => 0, new AbortController().signal);
  const hooks = {
    keyOf: () => randomUUID(),
    before: async () => void saves++,
    onWait: () => () => {},
    after: async () => null,
  };
  const call = await agentOf([mcpRoute({ serverUrl, repeat }, "turn-token", hooks)]);
  const own = { authorization: "Bearer mine", "idempotency-key": "mine", "x-mine": "1" };
  expect(await call("/mcp", '{"method":"tools/call"}', own)).toMatchObject({ status: 200, body: "{}" });
  await call("/mcp", '{"method":"tools/list"}', own);

  expect(seen).toMatchObject(Array(4).fill({ authorization: "Bearer turn-token", saves: 1 }));
  expect(JSON.stringify(seen)).not.toContain("mine");
  const keys = seen.map((headers) => headers["idempotency-key"]);
  expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, false]);
});

test("a call that is still waiting is repeated under one key, and the agent sees only its answer", async () => {
  const happened: string[] = [];
  const keys = new Set();
  const waiting = { content: [], _meta: { [STILL_WAITING]: true } };
  const results = [waiting, waiting, waiting, { content: [], structuredContent: { done: true } }];
  const serverUrl = await serve((request, response) => {
    keys.add(request.headers["idempotency-key"]);
    happened.push("call");
    response.end(JSON.stringify({ result: results.shift() }));
  });
  const hooks = {
    keyOf: () => randomUUID(),
    before: async () => void happened.push("save"),
    onWait() {
      happened.push("wait");
      return () => void happened.push("wake");
    },
    after: async () => "Merge it.",
  };
  const repeat = createRepeat(() => 0, new AbortController().signal);
  const call = await agentOf([mcpRoute({ serverUrl, repeat }, "turn-token", hooks)]);
  expect(JSON.parse((await call("/mcp", '{"method":"tools/call"}')).body).result).toEqual({
    content: [{ type: "text", text: "Merge it." }],
    structuredContent: { done: true, notice_from_lazy: "Merge it." },
  });
  expect([happened.join(" "), keys.size]).toEqual(["save call wait call call call wake", 1]);
});
