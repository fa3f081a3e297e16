import { KEY, serve } from "@lazy/testkit/test-gateway";
import { expect, test } from "vitest";
import { testKey } from "./test-key";

const REFUSED = [401, '{"error":{"message":"Unknown"}}'];
const LIST = [200, JSON.stringify({ data: Array(50_000).fill({ id: "model" }) })];
const error = (status, message) => [status, JSON.stringify({ error: { message } })];

/** `answer` is told whether the key is the real one, and whether the list of models is asked for. */
async function verdict(answer) {
  const url = await serve(({ headers, method }, response) => {
    const [status, body] = answer(headers["x-api-key"] === KEY, method === "GET");
    response.writeHead(status).end(body);
  });
  const endpoint = url.replace("127.0.0.1", "model.invalid");
  const way = { protocol: "messages", auth: "x-api-key", key: KEY, headers: {} };
  return testKey([{ ...way, endpoint, pinned_address: "127.0.0.1" }]).then(
    ({ is_proven }) => is_proven,
    ({ message }) => message,
  );
}

test.each([
  [500, "Internal error", "status 500, so Lazy cannot tell"],
  [400, "Authentication Error - Expired Key", "refused this key"],
  [400, "Schlüssel abgelaufen", "status 400, so Lazy cannot tell"],
])(
  "a key that gets %i %j on every route is not saved, whatever a wrong one gets",
  async (status, said, why) => {
    expect(await verdict((isReal) => (isReal ? error(status, said) : REFUSED))).toContain(why);
  },
);

test("a list of models proves a key whose requests fail only if the list needs the key", async () => {
  const failing = error(500, "Internal error");
  expect(await verdict((isReal, isList) => (isReal ? (isList ? LIST : failing) : REFUSED))).toBe(true);
  expect(await verdict((isReal, isList) => (isList ? LIST : isReal ? failing : REFUSED))).toContain(
    "status 500",
  );
});

test("a complaint about the request is none about the key", async () => {
  const said = "Invalid model name passed in model=lazy-key-test. See the models for your key.";
  const answer = (isList) => (isList ? error(404, "Not found") : error(400, said));
  expect(await verdict((isReal, isList) => (isReal ? answer(isList) : REFUSED))).toBe(true);
});

test.each(["", '{"status":"ok"}', "[]", "OK"])(
  "an endpoint that answers %j is no model API",
  async (body) => {
    expect(await verdict(() => [200, body])).toContain("is no model API");
    expect(await verdict((isReal) => (isReal ? [200, body] : REFUSED))).toContain("is no model API");
  },
);
