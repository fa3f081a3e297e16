// A driver that remembers nothing, and so goes on from the tree after a crash. Its prompt's line
// `plan: {...}` says how many children to run, and how often to send each back.
import { readFileSync } from "node:fs";
import { call } from "./tools.mjs";

const { LAZY_TASK: me, LAZY_STEP } = process.env;
const prompt = readFileSync(0, "utf8");
if (LAZY_STEP !== "work") process.exit();
const plan = JSON.parse(/^plan: (.*)$/m.exec(prompt)[1]);

const { tasks } = await call("list", { task_id: me });
const pending = new Set();
for (const letter of "abcdefgh".slice(0, plan.children)) {
  const code = `${me}-${letter}`;
  const child =
    tasks.find((task) => task.code === code) ??
    (await call("create", { code, goal: `Do ${code}`, prompt: `word-${code}`, start: true }));
  if (child.status === "backlog") await call("start", { task_id: code });
  if (child.status !== "complete") pending.add(code);
}

while (pending.size) {
  const task_ids = [];
  for (const { code, status, rounds_left } of (await call("wait", { task_ids: [...pending] })).settled) {
    const round = plan.mostRounds - rounds_left + 1;
    const feedback = `word-${code}-${round}`;
    if (status !== "complete" && round <= plan.rounds) {
      if (await call("unblock", { task_id: code, feedback }, "budget_spent")) continue;
      // Once it is out of rounds, the driver asks questions until that is refused too.
      for (let asks = 0; asks < plan.rounds; asks++)
        if (!(await call("ask", { task_id: code, question: "Why?" }, "budget_spent"))) break;
    } else if (status !== "complete") task_ids.push(code);
    pending.delete(code);
  }
  const { refused = [] } = task_ids.length ? await call("accept", { task_ids }) : {};
  if (refused.length) throw new Error(`lazy_accept refused ${JSON.stringify(refused)}`);
}
if (plan.rounds < plan.mostRounds) await call("final", {});
