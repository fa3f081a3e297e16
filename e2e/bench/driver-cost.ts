import { lazyTool, replay } from "@lazy/sample/branching-script";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { type Bench, check, settle } from "./figure";

// The real Claude Code is the driver and each child, with a check and the default self-review. What is counted is
// read from the driver's last request to the model: each call's name, its arguments as JSON, and its answer.
// Not counted: the ids and brackets that the API puts around them, any words of the driver's between calls, and
// the child's prompt, which is the work itself and costs the same however it is handed over.

const KEY = "sk-bench-driver-0123456789";
const MOST_TOKENS = 400;
const MOST_CALLS = 3;
const BATCH = 8;

const sized = (tokens: number, sentence: string) => "".padEnd(4 * tokens, sentence);
const GOAL = sized(12, "Refuse an order whose quantity is not positive. ");
const PROMPT = sized(100, "Validate the quantity in src/orders.js, and add a test. ");
const REPORT = sized(100, "An order's quantity is now validated, and a new test passes. ").trimEnd();
const VERDICT = sized(20, "Accept: the check passed, and the report meets the goal. ");
const STATEMENT = sized(25, "I read the diff, and nothing in it bears on this. ");

/** Each child gets one call to create it, one to start it, one for its verdict and one to accept it. */
function* inSeparateCalls(count: number) {
  for (let made = 0; made < count; made++) {
    const { code: task_id } = yield* lazyTool("create", { goal: GOAL, prompt: PROMPT });
    yield* lazyTool("start", { task_id });
    yield* lazyTool("wait", { task_ids: [task_id] });
    yield* lazyTool("journal", { task_id, message: VERDICT });
    yield* lazyTool("accept", { task_id });
  }
}

function* byTheContract(count: number) {
  let pending: string[] = [];
  while (pending.length < count)
    pending.push((yield* lazyTool("create", { goal: GOAL, prompt: PROMPT, start: true })).code);
  while (pending.length) {
    const waited = yield* lazyTool("wait", { task_ids: pending });
    const task_ids = waited.settled.map(({ code }) => code);
    const verdicts = Object.fromEntries(task_ids.map((code) => [code, VERDICT]));
    yield* lazyTool("accept", { task_ids, verdicts });
    pending = waited.pending;
  }
}

function* driver(me: string, wave) {
  yield* lazyTool("list", { task_id: me });
  yield* lazyTool("sync", { task_id: me });
  yield* wave;
  yield* lazyTool("list", { task_id: me });
  return "All have landed.";
}

function* child(me: string) {
  const command = `echo done > ${me}.txt && git add . && git commit -qm Work`;
  yield { calls: [{ name: "Bash", input: { command } }] };
  yield* lazyTool("final", { commit_message: GOAL });
  return REPORT;
}

function* selfReview() {
  yield* lazyTool("review_verdict", { verdict: "clean", security: STATEMENT, data_integrity: STATEMENT });
  return "Nothing found.";
}

/** The characters of each call in a request to the model, with those of its answer. */
function callsIn(body: string): { name: string; chars: number }[] {
  const blocks = JSON.parse(body).messages.flatMap(({ content }) => content);
  const answerTo = (id: string) =>
    [blocks.find(({ tool_use_id }) => tool_use_id === id).content]
      .flat()
      .map((part) => part.text ?? part)
      .join("");
  return blocks
    .filter(({ type }) => type === "tool_use")
    .map(({ id, name, input }) => ({
      name,
      chars: (name + JSON.stringify({ ...input, prompt: undefined }) + answerTo(id)).length,
    }));
}

async function measure({ api, scratch }: Parameters<Bench>[0], wave, count: number) {
  const { project } = await createProject(
    { api, scratch },
    { "lazy.toml": '[automation]\naccept_check = "true"\n' },
  );
  const model = await startModelServer({
    key: KEY,
    script({ system, prompt, results }) {
      const me = /working on the task "([^"]+)"/.exec(system)?.[1] ?? "";
      if (prompt.includes("# Self-review")) return replay(selfReview(), results);
      return replay(me === "orders" ? driver(me, wave(count)) : child(me), results);
    },
  });
  try {
    await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
    const name = { project, task: "orders" };
    await api.tasks.create.mutate({ project, code: name.task, goal: "Mend the orders", type: "cluster" });
    await api.tasks.start.mutate(name);
    await settle(api, name);
    const { children } = await api.tasks.show.query(name);
    check(children.length === count, "a child is missing");
    for (const { code } of children) {
      const { status, journal, reviews, check: ran } = await api.tasks.show.query({ project, task: code });
      check(status === "complete" && ran?.result === "passed", "a child did not land, or was not checked");
      check(journal.length === 1 && reviews.length === 1, "a child has no verdict, or no review");
    }
    const last = model.requests.findLast(({ body }) => body.includes("You drive this cluster"));
    const all = callsIn(last.body);
    const each = (calls: typeof all) => ({
      calls: calls.length / count,
      tokens: Math.ceil(calls.reduce((sum, { chars }) => sum + chars, 0) / 4 / count),
    });
    return { ...each(all.filter(({ name }) => !/_(list|sync)$/.test(name))), wholeTurn: each(all) };
  } finally {
    await model.close();
  }
}

export const driverCost: Bench = async (on) => {
  const separate = await measure(on, inSeparateCalls, 1);
  const one = await measure(on, byTheContract, 1);
  const batch = await measure(on, byTheContract, BATCH);
  const both = ({ tokens, calls }) => `${tokens} tokens, ${Number(calls.toFixed(1))} calls`;
  return [
    {
      work: "A good child's cost to its driver, with a 100-token report",
      measured: `${one.tokens} tokens; ${one.wholeTurn.tokens} with the turn's two lists and one sync`,
      baseline: `${separate.tokens} tokens, with a call each to start and to journal`,
      goal: `${MOST_TOKENS}`,
      isMet: one.tokens <= MOST_TOKENS,
    },
    {
      work: "The driver's calls for that child",
      measured: `${one.calls}; ${one.wholeTurn.calls} with the turn's two lists and one sync`,
      baseline: `${separate.calls}, with a call each to start and to journal`,
      goal: `${MOST_CALLS}`,
      isMet: one.calls <= MOST_CALLS,
    },
    {
      work: `The same for each child of a wave of ${BATCH}`,
      measured: both(batch),
      baseline: `${both(one)}, one child`,
      goal: both({ tokens: MOST_TOKENS, calls: MOST_CALLS }),
      isMet: batch.tokens <= MOST_TOKENS && batch.calls <= MOST_CALLS,
    },
  ];
};
