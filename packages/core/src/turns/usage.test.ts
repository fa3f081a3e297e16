import fc from "fast-check";
import { expect, test } from "vitest";
import { DEAREST_MODEL, LIST_PRICES, priceOf } from "./prices";
import { drawnOnGrant, newGrant } from "./spend-limits";
import { addUsage, costAt, countedCost, describeCost, totalUsage, usageSince } from "./usage";

const used = (model: string, times = 1) => ({
  model,
  requests: times,
  input_tokens: 1000 * times,
  output_tokens: 2000 * times,
  cache_read_tokens: 100_000 * times,
  cache_write_tokens: 4000 * times,
});

test("each kind of token is charged at its own price, for each model", () => {
  expect(totalUsage([used("claude-opus-5")]).cost_usd).toBeCloseTo(0.005 + 0.05 + 0.05 + 0.025, 9);
  expect(totalUsage([used("claude-opus-5"), used("gpt-5.6-sol")]).cost_usd).toBeCloseTo(0.13 + 0.104, 9);
  expect(totalUsage([]).cost_usd).toBe(0);
});

test("one model with no price leaves the whole without a cost, and is named", () => {
  expect(totalUsage([used("claude-opus-5"), used("local")])).toMatchObject({
    cost_usd: null,
    unpriced_models: ["local"],
    requests: 2,
  });
});

test("a dated id has its family's price, and a name that is only alike has none", () => {
  expect(priceOf("claude-haiku-4-5-20251001")?.output).toBe(5);
  expect(priceOf("gpt-5-mini-2025-08-07")?.output).toBe(2);
  for (const model of ["claude-opus-5-99", "gpt-5-ultra", "openai/gpt-5:free", "opus", "constructor", ""])
    expect(priceOf(model), model).toBeNull();
});

test.each([
  ["gpt-5-codex", 10],
  ["gpt-5.1-codex", 10],
  ["openai/gpt-5.1-codex-max", 10],
  ["gpt-5.2-codex", 14],
  ["claude-sonnet-4-0", 15],
  ["gpt-4o-2024-08-06", 10],
  ["gpt-4o-2024-05-13", 15],
  ["azure/gpt-4o-2024-05-13", 15],
])("the alias or dated id %s has its own price", (model, output) => {
  expect(priceOf(model)?.output).toBe(output);
});

test.each([
  ["anthropic/claude-sonnet-5.6", "claude-sonnet-5-6"],
  ["anthropic/claude-4.5-sonnet-20250929", "claude-sonnet-4-5"],
  ["openrouter/openai/gpt-5.5", "gpt-5.5"],
  ["anthropic.claude-opus-5", "claude-opus-5"],
  ["bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"],
  ["arn:aws:bedrock:eu-west-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"],
  ["vertex_ai/claude-sonnet-4-5@20250929", "claude-sonnet-4-5"],
])("%s has the price of %s, be that the list's or the team's", (spelt, model) => {
  const own = { input: 1, output: 1, cache_read: 1, cache_write: 1 };
  expect(priceOf(spelt)).toEqual(LIST_PRICES.get(model) ?? "a price");
  expect(priceOf(spelt, new Map([[model, own]]))).toBe(own);
});

test("Sonnet 5.6 has its price, and a model with none counts as the dearest in common use", () => {
  expect(priceOf("claude-sonnet-5-6")).toMatchObject({ input: 2, output: 10, cache_write_1h: 4 });
  expect(DEAREST_MODEL).toBe("claude-fable-5");
});

test("a price that a person entered has the usual surcharges, and one of 0 has none", () => {
  const counts = {
    ...used("own", 0),
    cache_write_tokens: 1e6,
    cache_write_1h_tokens: 1e6,
    web_searches: 100,
  };
  expect(costAt({ input: 2, output: 10, cache_read: 0.2, cache_write: 2.5 }, counts)).toBe(4 + 1);
  expect(costAt({ input: 0, output: 0, cache_read: 0, cache_write: 0 }, counts)).toBe(0);
});

/** One request, as the meter counts it. */
const request = fc
  .record({ tokens: fc.tuple(...Array(5).fill(fc.nat(1e6))), web_searches: fc.nat(9), isLong: fc.boolean() })
  .map(({ tokens: [input, output, read, short, hour], web_searches, isLong }) => {
    const kinds = Object.entries({
      input,
      output,
      cache_read: read,
      cache_write: short + hour,
      cache_write_1h: hour,
    });
    const parts = isLong ? ["", "long_"] : [""];
    const counts = parts.flatMap((part) => kinds.map(([kind, count]) => [`${part}${kind}_tokens`, count]));
    return { requests: 1, web_searches, ...Object.fromEntries(counts) };
  });
const anyModel = fc.constantFrom(...LIST_PRICES.keys(), "unlisted");

test("booking two reports costs what their requests do", () => {
  fc.assert(
    fc.property(anyModel, request, request, (model, one, other) => {
      const first = [{ model, ...one }];
      const [second] = usageSince(first, addUsage(first, [{ model, ...other }]));
      const cost = (counts) => countedCost(priceOf(model), counts);
      expect(cost(second)).toBeCloseTo(cost(other), 6);
      expect(cost(addUsage(first, [second])[0])).toBeCloseTo(cost(one) + cost(other), 6);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a runner never draws less on a grant than the server books, at any tier and price", () => {
  const rate = fc.nat(300);
  const own = fc.option(fc.record({ input: rate, output: rate, cache_read: rate, cache_write: rate }));
  fc.assert(
    fc.property(anyModel, request, own, (model, counts, price) => {
      const booked = countedCost(priceOf(model, undefined, price), counts);
      const drawn = drawnOnGrant(newGrant(price ? [price] : []), [{ model, ...counts }]);
      expect(drawn).toBeGreaterThanOrEqual(booked - 1e-8);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("the share from the cache is of all input, and there is none without input", () => {
  expect(totalUsage([used("a")]).cache_read_share).toBe(100 / 105);
  expect(totalUsage([]).cache_read_share).toBeNull();
});

test("usage adds up by model, and leaves what it was given alone", () => {
  const first = [used("a"), used("b")];
  expect(addUsage(first, [used("b", 2), used("c")])).toEqual([used("a"), used("b", 3), used("c")]);
  expect(first).toEqual([used("a"), used("b")]);
});

test.each([
  [null, "no price"],
  [0, "$0.00"],
  [0.0099, "<$0.01"],
  [0.4249, "$0.42"],
  [1234.5, "$1,234.50"],
])("a cost of %s reads %s", (cost_usd, text) => expect(describeCost({ cost_usd })).toBe(text));

test("usage that is all estimated has no cache share, and lowers no other's", () => {
  const counts = { model: "m", requests: 2, input_tokens: 25, output_tokens: 1, cache_write_tokens: 0 };
  const estimated = { ...counts, cache_read_tokens: 0, estimated_requests: 2 };
  expect(totalUsage([estimated]).cache_read_share).toBeNull();
  expect(totalUsage([estimated, { ...counts, cache_read_tokens: 75 }]).cache_read_share).toBe(0.75);
});
