// A `command` agent that asks before it works, answers questions, and commits the prompt that it was given.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const { LAZY_MCP_URL, LAZY_STEP, LAZY_TURN } = process.env;
const prompt = readFileSync(0, "utf8");

function call(name, input = {}) {
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  return fetch(LAZY_MCP_URL, { method: "POST", body: JSON.stringify(message) });
}

if (LAZY_STEP === "ask") {
  console.log("Because a header needs a script, and the login page has none.");
} else if (LAZY_TURN === "1") {
  await call("lazy_raise", {
    title: "Where should the session live?",
    blocking: true,
    explanation: "A **cookie** works with no script. A header needs a change in every client.",
    options: ["In a cookie", "In a header"],
  });
  await call("lazy_raise", { title: "The logout route is never called", blocking: false });
  await call("lazy_create", { goal: "Document the session's lifetime", tags: ["docs"] });
  console.log("I need a decision before I go on.");
} else {
  writeFileSync("heard.txt", prompt);
  execFileSync("sh", ["-c", "git add heard.txt && git commit -qm 'Keep the prompt'"]);
  await call("lazy_final");
  console.log("The session now lives in a cookie.");
}
