// The seed's `command` agent. It follows the plan that its repository holds for its task, and calls the
// scripted model once for each step, so that there is usage to show.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { LAZY_MCP_URL, LAZY_TASK, LAZY_TURN, LAZY_STEP, LAZY_MODEL, ANTHROPIC_BASE_URL } = process.env;
const plans = JSON.parse(readFileSync(".agent/plans.json", "utf8"));
const plan = plans[LAZY_TASK];
const post = async (url, body) => (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();

async function call(name, input = {}) {
  const params = { name: `lazy_${name}`, arguments: input };
  const { result } = await post(LAZY_MCP_URL, { jsonrpc: "2.0", id: 1, method: "tools/call", params });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

async function drive() {
  for (const code of plan.children)
    await call("create", { code, goal: plans[code].goal, prompt: "One part of the cluster.", start: true });
  for (let pending = plan.children; pending.length; ) {
    const waited = await call("wait", { task_ids: pending });
    pending = waited.pending;
    for (const { code: task_id } of waited.settled) {
      const { sendBack, defer } = plans[task_id];
      plans[task_id].sendBack = null;
      if (sendBack) pending.push((await call("unblock", { task_id, feedback: sendBack })).code);
      else if (defer) await call("defer", { task_id, question: defer });
      else {
        const verdict = "Accepted: its report covers the change, and its check passed.";
        await call("accept", { task_id, verdicts: { [task_id]: verdict } });
      }
    }
  }
}

function commit(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content.base64 ? Buffer.from(content.base64, "base64") : content);
  }
  execFileSync("sh", ["-c", 'git add -A && git commit -qm "$0"', plan.goal.slice(0, 72)]);
}

/** A machine with no browser makes no screenshot, and the seed goes on without it. */
async function show({ command, name, caption }) {
  spawnSync("sh", ["-c", command], { env: { ...process.env, TMPDIR: tmpdir() }, stdio: "ignore" });
  const path = join(tmpdir(), name);
  if (existsSync(path)) await call("attach", { path, caption });
}

async function work({ files, attach, progress, seconds = 0, raise, crash, final = !raise && {} }) {
  if (progress) await call("progress", { message: progress });
  await sleep(1000 * seconds);
  if (crash) {
    console.error(crash);
    process.exit(1);
  }
  if (files) commit(files);
  if (attach) await show(attach);
  if (plan.children) await drive();
  if (raise) await call("raise", { blocking: true, ...raise });
  if (final) await call("final", final);
}

const content = "word ".repeat(40_000 + 2000 * plan.goal.length);
await post(`${ANTHROPIC_BASE_URL}/v1/messages`, {
  model: LAZY_MODEL,
  max_tokens: 100,
  messages: [{ role: "user", content }],
});
if (LAZY_STEP === "review") await call("review_verdict", plan.verdict);
if (LAZY_STEP === "check" && plan.mend) commit(plan.mend);
if (LAZY_STEP === "work") {
  const turn = plan.turns[Math.min(Number(LAZY_TURN), plan.turns.length) - 1];
  await work(turn);
  console.log(turn.report ?? `Done: ${plan.goal.slice(0, 200)}. The tests pass.`);
}
