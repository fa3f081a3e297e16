import { expect, test } from "vitest";
import { createClient } from "./client";
import { readStanding } from "./standing";

const PULL = { id: "PR_1", merged: false, reviewDecision: null, baseRef: null };
const withPull = (more = {}) => ({ repository: { pullRequest: { ...PULL, ...more } } });

function standingFrom(answer: (query: string) => object) {
  const fetch = async (_input, init) => Response.json(answer(JSON.parse(init.body).query));
  const client = createClient({ apiUrl: "https://github.test", fetch }, async () => "token");
  return readStanding(client, { owner: "a", repo: "b" }, 1);
}

test("a server that knows no merge queue is asked again without one", async () => {
  const errors = [{ message: "No such field", extensions: { code: "undefinedField" } }];
  const standing = await standingFrom((query) =>
    /mergeQueue/.test(query) ? { errors } : { data: withPull() },
  );
  expect(standing).toMatchObject({ queue: null, isQueued: false });
});

test("a queue whose settings the token may not read is still a queue", async () => {
  const data = withPull({ isMergeQueueEnabled: true, mergeQueue: null });
  const standing = await standingFrom(() => ({ data, errors: [{ type: "FORBIDDEN", message: "No" }] }));
  expect(standing.queue).toEqual({ method: undefined });
});

test("a pull request that the queue has removed by merging it is not taken for dropped", async () => {
  const data = withPull({ timelineItems: { nodes: [{ reason: "MERGED" }] } });
  expect((await standingFrom(() => ({ data }))).isMerged).toBe(true);
});

test.each([
  [{ type: "RATE_LIMITED" }, { code: "forge_unreachable", details: { retry_at: expect.any(String) } }],
  [{}, { code: "forge_unreachable" }],
  [{ type: "FORBIDDEN" }, { code: "forge_refused" }],
])("the error %j in an answer with status 200 is a failure", async (error, failure) => {
  const answer = { data: { repository: null }, errors: [{ message: "No", ...error }] };
  await expect(standingFrom(() => answer)).rejects.toMatchObject(failure);
});
