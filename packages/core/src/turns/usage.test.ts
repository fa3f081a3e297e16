import { expect, test } from "vitest";
import { priceOf } from "./prices";
import { addUsage, describeCost, totalUsage } from "./usage";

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
  for (const model of ["claude-opus-5-99", "gpt-5-pro", "opus", "constructor", ""])
    expect(priceOf(model), model).toBeNull();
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
