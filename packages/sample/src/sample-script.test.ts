import { expect, test } from "vitest";
import { SAMPLE_TASK } from "./repository";
import { sampleScript } from "./sample-script";
import type { Conversation } from "./script";

const AGAIN = "End with your whole report again, as things stand now.";
const fine = { output: "{}", is_error: false };

async function lastWords(prompt: string, results: Conversation["results"] = [], system = "") {
  const conversation = {
    model: "scripted",
    system,
    tools: ["Edit"],
    prompts: ["# Goal: Anything", "# Self-review", prompt],
    answers: ["The first report.", "I found nothing to mend."],
    prompt,
    results,
    called: [],
  };
  return sampleScript(conversation, new AbortController().signal);
}

test("a failed check that the script cannot mend is added to its report", async () => {
  expect(await lastWords(`## The check failed\n\nnot ok 1 - another test\n\n${AGAIN}`)).toEqual({
    text: expect.stringMatching(/^The first report\.\n\n\*\*Lazy's check failed/),
  });
});

test("a note that arrives during a turn is recorded, and the report is kept", async () => {
  expect(await lastWords(`These notes arrived.\n\n${AGAIN}`, [fine, fine, fine])).toEqual({
    text: expect.stringMatching(/^The first report\.\n\n.*I recorded yours/),
  });
});

test("a step that fails ends the work, with no claim that it was done", async () => {
  expect(await lastWords(SAMPLE_TASK.goal, [fine, { output: "No such text", is_error: true }])).toEqual({
    text: expect.stringMatching(/cannot go on.*No such text$/s),
  });
});

test("with no browser, the sample's fix still finishes, and its report says that there is no screenshot", async () => {
  const system = "Run `chromium --screenshot=page.png http://localhost:PORT/`";
  const tested = { output: "pass 7\nSaved /tmp/tests.log", is_error: false };
  const noBrowser = { output: "No browser could run.", is_error: false };
  const results = [...Array(6).fill(fine), tested, fine, noBrowser, fine];
  expect(await lastWords(SAMPLE_TASK.goal, results, system)).toEqual({
    text: expect.stringContaining("All 7 tests pass with `node --test`. No browser could run here"),
  });
});
