import { expect, test } from "vitest";
import { withOwnModel } from "./own-model";

const accessWith = (env, provider = "anthropic", protocol = "messages") =>
  withOwnModel({ model: { kind: "own", provider, protocol }, agent: { harness: "acp" } }, env, true).model;

test("a connector's connection comes from the variables that the providers' SDKs read", () => {
  const anthropic = { ANTHROPIC_AUTH_TOKEN: "token", ANTHROPIC_CUSTOM_HEADERS: "X-One: 1\nX-Two: 2" };
  expect(accessWith(anthropic)).toMatchObject({
    endpoint: "https://api.anthropic.com",
    key: "token",
    auth: "bearer",
    headers: { "x-one": "1", "x-two": "2" },
  });
  const openai = {
    OPENAI_API_KEY: "key",
    OPENAI_BASE_URL: "http://gpu.test:8000/v1/",
    OPENAI_PROJECT_ID: "proj",
  };
  expect(accessWith({ ...anthropic, ...openai }, "openai", "chat_completions")).toEqual({
    kind: "connection",
    protocol: "chat_completions",
    endpoint: "http://gpu.test:8000",
    pinned_address: null,
    key: "key",
    auth: "bearer",
    headers: { "openai-project": "proj" },
  });
});

test.each(["ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL"])("a %s that cannot be read is named", (name) => {
  expect(accessWith({ ANTHROPIC_API_KEY: "key", [name]: "nonsense" })).toMatchObject({
    kind: "own",
    problem: expect.stringContaining(name),
  });
});
