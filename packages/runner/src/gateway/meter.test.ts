import { totalUsage } from "@lazy/core/turns/usage";
import { modelFronts } from "@lazy/testkit/model-fronts";
import { KEY, model, modelGateway, question, serve } from "@lazy/testkit/test-gateway";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMeter } from "./meter";

const CHAT = "/v1/chat/completions";
const PROTOCOLS = [
  ["messages", "/v1/messages"],
  ["responses", "/v1/responses"],
  ["chat_completions", CHAT],
];
const fronts = modelFronts(KEY);
const said = ["assistant", "user"].map((role) => ({ role, content: "Some words" }));
const asked = (more) => question({ messages: said, input: said, ...more });

async function meterOf(protocol, path, request, front?) {
  const server = await model(() => ({ text: "word".repeat(100) }));
  server.front = front;
  const gateway = await modelGateway(server.url, { protocol });
  return { ...gateway, server, answer: await gateway.call(path, request) };
}

async function counted(...replies) {
  const meter = createMeter();
  for (const reply of replies) meter.reported()(JSON.stringify(reply));
  return meter.total();
}

test("a plain reply of Chat Completions is counted, with its cached tokens apart", async () => {
  const { meter, answer } = await meterOf("chat_completions", CHAT, asked());
  const { usage } = JSON.parse(answer.body);
  const cached = usage.prompt_tokens_details.cached_tokens;
  expect(cached).toBeGreaterThan(0);
  expect(meter.total()).toEqual([
    {
      model: "m",
      requests: 1,
      input_tokens: usage.prompt_tokens - cached,
      output_tokens: usage.completion_tokens,
      cache_read_tokens: cached,
      cache_write_tokens: 0,
    },
  ]);
});

test.each([undefined, { include_usage: false }, { include_usage: true }])(
  "a stream with the options %j is counted exactly, and its agent gets the usage only if it asked",
  async (stream_options) => {
    const { meter, answer } = await meterOf("responses", CHAT, asked({ stream: true, stream_options }));
    expect(totalUsage(meter.total())).toMatchObject({ requests: 1, estimated_requests: 0 });
    expect(meter.total()[0].cache_read_tokens).toBeGreaterThan(0);
    expect(answer.body.includes('"choices":[]')).toBe(stream_options?.include_usage ?? false);
    expect(answer.body).toMatch(/^data: .*wordword.*"finish_reason":"stop".*\n\ndata: \[DONE\]\n\n$/s);
  },
);

test("an endpoint that refuses to be asked for usage gets the agent's own request", async () => {
  const strict = async (request, scripted) =>
    (await request.clone().json()).stream_options
      ? Response.json({ message: "Extra inputs are not permitted: stream_options" }, { status: 422 })
      : scripted(request);
  const { meter, answer } = await meterOf("chat_completions", CHAT, asked({ stream: true }), strict);
  expect([answer.status, meter.total()]).toMatchObject([200, [{ requests: 1, estimated_requests: 1 }]]);
});

test.each(PROTOCOLS)(
  "a stream of %s with no Content-Type is counted as any other",
  async (protocol, path) => {
    const usual = await meterOf(protocol, path, asked({ stream: true }));
    const bare = await meterOf(protocol, path, asked({ stream: true }), fronts.noContentType);
    expect(bare.meter.total()).toEqual(usual.meter.total());
    expect(bare.meter.total()[0].output_tokens).toBeGreaterThan(100);
    expect(bare.answer.headers["content-type"]).toBe("text/event-stream");
  },
);

test.each(PROTOCOLS.flatMap((one) => [false, true].map((stream) => [...one, stream])))(
  "a reply of %s (%s, stream %s) with no usage is estimated, and that is said once",
  async (protocol, path, stream) => {
    const request = asked({ stream }).padEnd(4000);
    const { call, meter, warnings } = await meterOf(protocol, path, request, fronts.noUsage);
    await call(path, request);
    const [row] = meter.total();
    expect(row).toMatchObject({ model: "m", requests: 2, estimated_requests: 2, input_tokens: 2000 });
    expect(row.output_tokens).toBeGreaterThanOrEqual(200);
    expect(row.output_tokens).toBeLessThan(300);
    expect(warnings).toEqual([expect.stringContaining("did not report the tokens")]);
  },
);

test.each([{ prompt_tokens: 0, completion_tokens: 0 }, { prompt_tokens: "many" }, null])(
  "the usage %j is no usage",
  async (usage) => {
    const reply = JSON.stringify({ choices: [{ message: { content: "x".repeat(40) } }], usage });
    const endpoint = await serve((_, response) => response.end(reply));
    const { call, meter } = await modelGateway(endpoint, { protocol: "chat_completions" });
    await call(CHAT, question().padEnd(400));
    expect(meter.total()).toMatchObject([{ input_tokens: 100, output_tokens: 10, estimated_requests: 1 }]);
  },
);

test("cached tokens that a gateway reports in two forms are counted once", async () => {
  const usage = {
    prompt_tokens: 1000,
    completion_tokens: 5,
    prompt_tokens_details: { cached_tokens: 700 },
    cache_read_input_tokens: 700,
    cache_creation_input_tokens: 200,
  };
  expect(await counted({ model: "m", usage })).toMatchObject([
    { input_tokens: 100, cache_read_tokens: 700, cache_write_tokens: 200 },
  ]);
});

test("the one-hour cache and web searches are charged", async () => {
  const usage = {
    cache_creation_input_tokens: 300_000,
    cache_creation: { ephemeral_5m_input_tokens: 100_000, ephemeral_1h_input_tokens: 200_000 },
    server_tool_use: { web_search_requests: 3 },
  };
  expect(totalUsage(await counted({ model: "claude-sonnet-5-6", usage })).cost_usd).toBe(1.08);
  const output = ["search", "open_page"].map((type) => ({ type: "web_search_call", action: { type } }));
  const response = { model: "gpt-5", output, usage: { input_tokens: 1 } };
  expect(await counted({ type: "response.completed", response })).toMatchObject([{ web_searches: 1 }]);
});

test("each request is priced at its own tier, whatever their sum", async () => {
  const request = fc.record({
    input_tokens: fc.oneof(fc.integer({ min: 1, max: 400_000 }), fc.constantFrom(200_000, 200_001)),
    cache_read_input_tokens: fc.constantFrom(0, 150_000),
    output_tokens: fc.nat(10_000),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(request), async (usages) => {
      const costs = usages.map(({ input_tokens: fresh, cache_read_input_tokens: read, output_tokens }) =>
        fresh + read > 200_000
          ? 6 * fresh + 0.6 * read + 22.5 * output_tokens
          : 3 * fresh + 0.3 * read + 15 * output_tokens,
      );
      const rows = await counted(...usages.map((usage) => ({ model: "anthropic/claude-sonnet-4.5", usage })));
      expect(totalUsage(rows).cost_usd).toBeCloseTo(costs.reduce((a, b) => a + b, 0) / 1e6, 6);
    }),
    { seed: 1, numRuns: 100 },
  );
});

const failure = { error: { code: "server_error" } };

test.each([
  [{ type: "response.in_progress" }, []],
  [{ choices: [{ delta: { role: "assistant", content: "" } }] }, []],
  ...[
    { type: "response.output_item.added", item: { type: "reasoning" } },
    { type: "content_block_start", content_block: { type: "thinking" } },
    { choices: [{ delta: { tool_calls: [{ function: { name: "Bash" } }] } }] },
    { choices: [{ delta: { reasoning_details: [{ type: "reasoning.encrypted" }] } }] },
  ].map((begun) => [begun, [{ input_tokens: 100, estimated_requests: 1 }]]),
])("a stream that fails after %j is counted as %j", async (event, rows) => {
  const events = [
    { type: "response.created", response: { usage: null } },
    event,
    { type: "response.failed", response: { ...failure, usage: null } },
  ];
  const stream = events.map((one) => `data: ${JSON.stringify(one)}\n\n`).join("");
  const { call, meter } = await modelGateway(await serve((_, response) => response.end(stream)));
  await call("/v1/messages", question().padEnd(400));
  expect(meter.total()).toMatchObject(rows);
});

test("an estimate counts a file in base64 at a fixed size, and base64 in text as text", () => {
  const data = "AB/+".repeat(2e6);
  function estimate(block) {
    const meter = createMeter();
    meter.unanswered(Buffer.from(question({ messages: [{ content: [block, block] }] })));
    return Math.round(meter.total()[0].input_tokens / 200) * 100;
  }
  const url = `data:image/png;base64,${data}`;
  for (const block of [{ source: { type: "base64", data } }, { image_url: url }, { image_url: { url } }])
    expect(estimate(block)).toBe(1600);
  expect(estimate({ text: JSON.stringify({ data, url }) })).toBe(4e6);
});
