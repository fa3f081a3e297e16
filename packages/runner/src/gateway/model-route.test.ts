import { setTimeout } from "node:timers/promises";
import { modelFronts, WORKSPACE_ID } from "@lazy/testkit/model-fronts";
import { KEY, model, modelGateway, question, serve } from "@lazy/testkit/test-gateway";
import { expect, test } from "vitest";

const fronts = modelFronts(KEY);
const PAGE = "<html><body>Sign in</body></html>";

async function behind(front, connection) {
  const server = await model();
  server.front = front;
  return { server, ...(await modelGateway(server.url, connection)) };
}

test("a key goes as a bearer token where its connection says so, and no key goes where it has none", async () => {
  const bearer = await behind(fronts.bearerOnly, { auth: "bearer" });
  const open = await behind(fronts.open, { key: "" });
  for (const { call, server } of [bearer, open]) {
    expect((await call("/v1/messages", question(), { "x-api-key": "dummy" })).status).toBe(200);
    expect(server.requests[0].headers).not.toHaveProperty("x-api-key");
  }
  expect(open.server.requests[0].headers).not.toHaveProperty("authorization");
});

test("a connection's headers are sent, the agent cannot set them, and its betas are kept", async () => {
  const headers = { "anthropic-workspace-id": WORKSPACE_ID, "anthropic-beta": "ours" };
  const { call, server } = await behind(fronts.needsWorkspace, { headers });
  const own = { "anthropic-workspace-id": "wrkspc_other", "anthropic-beta": "its" };
  expect((await call("/v1/messages", question(), own)).status).toBe(200);
  expect(server.requests[0].headers).toMatchObject({ ...headers, "anthropic-beta": "its,ours" });
});

test("a key that lacks its workspace ends the turn, and names the header", async () => {
  const { call, failures } = await behind(fronts.needsWorkspace, {});
  await call("/v1/messages");
  expect(failures).toMatchObject([{ cause: "bad_key", detail: expect.stringContaining("needs the header") }]);
});

test.each([200, 403])("a header's value that the endpoint echoes with a %i is masked", async (status) => {
  const token = "token-of-the-proxy-0123456789";
  const endpoint = await serve((_, response) =>
    response.writeHead(status, { "request-id": token }).end(`{"content":["${token} ${KEY}"],"count":1}`),
  );
  const headers = { "x-proxy": `Bearer ${token}`, "x-debug": "1" };
  const { call, failures } = await modelGateway(endpoint, { headers });
  const answer = await call("/v1/messages");
  expect(answer.body).toBe('{"content":["[key] [key]"],"count":1}');
  expect(JSON.stringify([answer, failures])).not.toContain(token);
});

const INNER = "sk-inner/0123456789abcdef";
const SITE = "https://shop.example.com";
const HEADERS = {
  "x-config": JSON.stringify({ retry: "exponential-backoff", targets: [{ apiKey: INNER }] }),
  "http-referer": SITE,
  "x-portkey-model": "claude-sonnet-5-6",
  "x-tenant": "acme-7",
};
const event = (data) => `data: ${JSON.stringify(data)}\r\n\r\n`;

test.each([
  ["a refusal", 401, (error) => JSON.stringify({ error })],
  ["a refusal with escaped slashes", 401, (error) => JSON.stringify({ error }).replaceAll("/", "\\/")],
  ["an error with the status 200", 200, (error) => JSON.stringify({ error })],
  ["an error in a stream", 200, (error) => event({ type: "ping" }) + event({ type: "error", error })],
  ["a stream's last words", 200, (error) => event({ type: "response.failed", response: { error } }).trim()],
])("%s gives away no header's value, nor a credential inside one", async (_, status, write) => {
  const message = `Bad ${Object.values(HEADERS).join(" ")} ${INNER} ${btoa(KEY)}`;
  const body = write({ code: "insufficient_quota", message });
  const endpoint = await serve((_, response) => response.writeHead(status).end(body));
  const { call, failures } = await modelGateway(endpoint, { headers: HEADERS });
  const seen = [(await call("/v1/messages")).body, failures[0].detail];
  for (const text of seen) expect(text).toContain("Bad [key] [key] [key] [key] [key] [key]");
});

test.each([JSON.stringify, event])(
  "a reply loses its credentials, and no other header's value",
  async (write) => {
    const reply = (secret) => ({
      model: "claude-sonnet-5-6",
      content: [{ type: "tool_use", input: { error: `${SITE}/cart é exponential-backoff ${secret}` } }],
      usage: { input_tokens: 5, output_tokens: 5 },
      error: null,
    });
    const endpoint = await serve((_, response) => response.end(write(reply(INNER))));
    const { call, meter } = await modelGateway(endpoint, { headers: HEADERS });
    expect((await call("/v1/messages")).body).toBe(write(reply("[key]")));
    expect(meter.total()).toMatchObject([{ model: "claude-sonnet-5-6" }]);
  },
);

test.each([`\uFEFF${question({ tools: [{ type: "web_search" }] })}`, "", "[]", "null", `${question()},`])(
  "the request %j is no JSON object, and does not go out",
  async (body) => {
    const { call, server } = await behind(undefined, {});
    for (const path of ["/v1/messages", "/v1/messages/count_tokens"])
      expect(await call(path, body)).toMatchObject({
        status: 400,
        body: expect.stringContaining("JSON object"),
      });
    expect(server.requests).toEqual([]);
  },
);

test("an empty reply from a model that has answered before is left to the agent's back-off", async () => {
  const replies = ['{"content":[]}', ""];
  const { call, failures } = await modelGateway(await serve((_, response) => response.end(replies.shift())));
  const statuses = [(await call("/v1/messages")).status, (await call("/v1/messages")).status];
  expect([statuses, failures]).toEqual([[200, 502], []]);
});

test("a connection of Chat Completions offers no other protocol", async () => {
  const { call, server } = await behind(undefined, { protocol: "chat_completions" });
  for (const path of ["/v1/responses", "/v1/messages"]) expect((await call(path)).status).toBe(404);
  expect([(await call("/v1/chat/completions")).status, server.requests.length]).toEqual([200, 1]);
});

test.each([
  [200, PAGE, "text/html", "a web page"],
  [200, `\uFEFF\r\n${PAGE}`, "application/json", "a web page"],
  [200, "Ollama is running", "text/plain", "plain text"],
  [200, "", "application/json", "an empty body"],
  [200, " \n", "text/event-stream", "an empty body"],
  [200, '{"status":"ok"}', "application/json", "JSON that is no reply"],
  [200, "[]", "application/json", "JSON that is no reply"],
  [403, PAGE, "text/html", "a web page"],
  [404, PAGE, "text/html", "a web page"],
])("a %i with %j as %s ends the turn, and says what came", async (status, body, type, what) => {
  const endpoint = await serve((_, response) =>
    response.writeHead(status, { "content-type": type }).end(body),
  );
  const { call, failures, meter } = await modelGateway(endpoint);
  const answer = await call("/v1/messages");
  expect(answer.status).toBeGreaterThanOrEqual(400);
  expect(answer.body).not.toContain("<html>");
  expect(failures).toMatchObject([{ cause: "model_unreachable", detail: expect.stringContaining(what) }]);
  expect(meter.total()).toMatchObject(status === 200 ? [{ estimated_requests: 1 }] : []);
});

test("a proxy's page for a server error is named, and left to the agent's back-off", async () => {
  const { call, failures } = await modelGateway(
    await serve((_, response) => response.writeHead(504).end(PAGE)),
  );
  expect(await call("/v1/messages")).toMatchObject({
    status: 502,
    body: expect.stringContaining("web page"),
  });
  expect(failures).toEqual([]);
});

test("a stream is known by its start, however slowly that comes", async () => {
  const pieces = ["\n", "da", 'ta: {"usage":{"input_tokens":7,"output_tokens":2}}'];
  const endpoint = await serve(async (_, response) => {
    for (const piece of pieces) await setTimeout(5, response.write(piece));
    response.end();
  });
  const { call, meter } = await modelGateway(endpoint);
  expect((await call("/v1/messages")).body).toBe(pieces.join(""));
  expect(meter.total()).toMatchObject([{ input_tokens: 7, output_tokens: 2 }]);
});

test("streams, plain replies and refusals all leave the connection open for the next request", async () => {
  const sockets = new Set();
  const answers = [
    [200, "data: {}\n\n"],
    [200, '{"choices":[]}'],
    [529, "{}"],
    [200, "data: {}\n\n"],
  ];
  const endpoint = await serve(({ socket }, response) => {
    sockets.add(socket);
    const [status, body] = answers.shift();
    response.writeHead(status).end(body);
  });
  const { call } = await modelGateway(endpoint, { protocol: "chat_completions" });
  while (answers.length) await call("/v1/chat/completions", question({ stream: true }));
  expect(sockets.size).toBe(1);
});

test("a reply that the agent gives up before its first byte is counted all the same", async () => {
  const givenUp = new AbortController();
  const endpoint = await serve(async (_, response) => {
    await setTimeout(50, response.write("  "));
    givenUp.abort();
  });
  const { call, meter } = await modelGateway(endpoint);
  await expect(call("/v1/messages", question().padEnd(400), {}, "POST", givenUp.signal)).rejects.toThrow();
  await expect.poll(meter.total).toMatchObject([{ input_tokens: 100, estimated_requests: 1 }]);
});
