import { expect, test } from "vitest";
import { type Conversation, scriptedModel } from "./scripted-model";

const post = (path: string, body: unknown, key = "right") =>
  new Request(`http://model${path}`, {
    method: "POST",
    headers: { "x-api-key": key },
    body: JSON.stringify(body),
  });

test("a wrong key is refused on every path, and a malformed request is told what is wrong", async () => {
  const model = scriptedModel({ key: "right" });
  for (const path of ["/v1/messages", "/v1/models", "/elsewhere"])
    expect(await (await model(post(path, {}, "wrong"))).json()).toMatchObject({
      error: { type: "authentication_error" },
    });
  expect(await (await model(post("/v1/messages", { model: "m" }))).json()).toMatchObject({
    error: { type: "invalid_request_error", message: expect.stringContaining("messages") },
  });
});

test("a script sees the prompts without reminders, and only the results since the last prompt", async () => {
  let seen: Conversation | undefined;
  const script = (conversation: Conversation) => {
    seen = conversation;
    return { text: "Done" };
  };
  const call = { role: "assistant", content: [{ type: "tool_use", name: "Bash" }] };
  const result = (content: string) => ({ role: "user", content: [{ type: "tool_result", content }] });
  const second = [
    { type: "text", text: "<system-reminder>Psst</system-reminder>" },
    { type: "text", text: "Second" },
  ];
  const messages = [
    { role: "user", content: "First" },
    call,
    result("old"),
    { role: "user", content: second },
    call,
    result("new"),
  ];
  await scriptedModel({ script })(post("/v1/messages", { model: "m", messages }));
  expect(seen).toMatchObject({ prompts: ["First", "Second"], results: [{ output: "new", is_error: false }] });
});

test("the list of models takes either provider's kind of key, and answers in that provider's shape", async () => {
  const list = (headers: Record<string, string>) =>
    scriptedModel({ key: "right" })(new Request("http://model/v1/models", { headers }));
  expect(await (await list({ authorization: "Bearer right" })).json()).toMatchObject({ object: "list" });
  expect(await (await list({ "x-api-key": "right" })).json()).toMatchObject({ has_more: false });
  expect((await list({ authorization: "Bearer wrong" })).status).toBe(401);
});
