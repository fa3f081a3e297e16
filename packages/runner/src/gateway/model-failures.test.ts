import { outcomeSchema } from "@lazy/core/runner/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lastingFailure } from "./model-failures";
import { readRefusal } from "./model-refusal";

const NOW = Date.parse("2026-01-01T00:00:00Z");
const IN_AN_HOUR = "2026-01-01T01:00:00.000Z";
const UNIX = NOW / 1000 + 3600;

const outcomeOf = (status: number, error: object, headers = {}, hasAnswered = false) =>
  lastingFailure(readRefusal(status, headers, JSON.stringify({ error })), hasAnswered, NOW);

test.each([
  [401, { code: "invalid_api_key" }, "bad_key"],
  [429, { type: "insufficient_quota", code: "credit_balance_exhausted" }, "no_credit"],
  [429, { code: "project_spend_limit_exceeded" }, "no_credit"],
  [429, { code: "organization_usage_limit_exceeded" }, "no_credit"],
  [200, { code: 402, message: "Insufficient credits" }, "no_credit"],
  [200, { code: 401, message: "Key disabled" }, "bad_key"],
  [400, { code: "model_not_found" }, "unknown_model"],
  [403, { code: "model_not_found" }, "unknown_model"],
])("status %i with %j fails the turn as %s", (status, error, cause) => {
  expect(outcomeOf(status, error)).toMatchObject({ kind: "failed", cause });
});

test("once the model has answered, a missing one is only a subagent's", () => {
  expect(outcomeOf(403, { code: "model_not_found" }, {}, true)).toBeNull();
});

test.each([
  [429, {}, { "retry-after": "3600" }],
  [429, {}, { "retry-after": "Thu, 01 Jan 2026 01:00:00 GMT" }],
  [429, {}, { "retry-after-ms": "3600000" }],
  [
    429,
    {},
    { "anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": `${UNIX}` },
  ],
  [429, {}, { "anthropic-ratelimit-tokens-remaining": "0", "anthropic-ratelimit-tokens-reset": IN_AN_HOUR }],
  [429, {}, { "x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "59m59.5s500ms" }],
  [429, { type: "usage_limit_reached", resets_at: UNIX }, {}],
  [429, { type: "usage_limit_reached", resets_in_seconds: 3600 }, {}],
  [200, { code: "rate_limit_exceeded", message: "Please try again in 1h0m0s. See the docs." }, {}],
  [
    400,
    {
      message:
        "You have reached your specified API usage limits. You will regain access on 2026-01-01 at 01:00 UTC.",
    },
    {},
  ],
])("a %i with %j and %j is a usage limit that ends in an hour", (status, error, headers) => {
  expect(outcomeOf(status, error, headers)).toMatchObject({ kind: "usage_limit", resets_at: IN_AN_HOUR });
});

test.each([
  [429, {}],
  [429, { "retry-after": "120" }],
  [429, { "retry-after": "soon" }],
  [429, { "x-ratelimit-remaining-requests": "9", "x-ratelimit-reset-requests": "20h" }],
  [503, { "retry-after": "3600" }],
])("a %i with %j is left to the agent's back-off", (status, headers) => {
  expect(outcomeOf(status, { message: "Slow down" }, headers)).toBeNull();
});

test("whatever reset time a provider names, the outcome is one that the server takes", () => {
  const retryAfter = fc.oneof(fc.string(), fc.bigInt({ min: 0n, max: 10n ** 40n }).map(String));
  fc.assert(
    fc.property(fc.option(fc.double()), retryAfter, (resets_at, after) => {
      const outcome = outcomeOf(429, { resets_at }, { "retry-after": after });
      return outcome === null || outcomeSchema.safeParse(outcome).success;
    }),
    { seed: 1, numRuns: 300 },
  );
});
