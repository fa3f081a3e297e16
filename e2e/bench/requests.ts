import { longConversation, longConversationScript } from "@lazy/testkit/long-conversation";
import { startModelServer } from "@lazy/testkit/model-server";
import { modelCalls, prefixChanges } from "@lazy/testkit/prefix-changes";
import { type Bench, check } from "./figure";

const KEY = "dummy-key-of-the-benchmark";
const MOST_TOOL_TOKENS = 8500;

const tokens = (tools: object[]) => Math.round(JSON.stringify(tools).length / 4);

/** What the real Claude Code sends to its model through Lazy. */
export const requests: Bench = async ({ api, scratch }) => {
  const model = await startModelServer({ key: KEY, script: longConversationScript });
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  model.requests.length = 0;
  const task = await longConversation({ api, scratch }, { harness: "claude-code" });
  await model.close();
  check(task.turns.map(({ kind }) => kind).join() === "work,ask,sync,work", "a turn is missing");
  check(task.reviews.length === 2, "a review is missing");

  const calls = modelCalls(model.requests);
  const { tools } = JSON.parse(calls[0].body);
  const claudes = tools.filter(({ name }) => !name.startsWith("mcp__lazy__"));
  const changes = prefixChanges(calls).length;
  return [
    {
      work: "Tools in a plain task's request",
      measured: `${tokens(tools).toLocaleString("en-US")} tokens`,
      baseline: `${tokens(claudes).toLocaleString("en-US")} of them Claude Code's own`,
      goal: MOST_TOOL_TOKENS.toLocaleString("en-US"),
      isMet: tokens(tools) <= MOST_TOOL_TOKENS,
    },
    {
      work: "Prefix changes in a task with review, ask, sync and feedback",
      measured: String(changes),
      baseline: `${calls.length} requests`,
      goal: "0",
      isMet: changes === 0,
    },
  ];
};
