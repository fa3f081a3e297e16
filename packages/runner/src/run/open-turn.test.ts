import { createProject } from "@lazy/testkit/projects";
import { startTask, startTestRunner, stepsAgent, type TestRunner } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, test } from "vitest";

let server: TestServer;
let runner: TestRunner;
beforeAll(async () => {
  server = await startTestServer();
  runner = startTestRunner(server);
});
afterAll(async () => {
  await runner.stop();
  await server.close();
});

test("an ask sees the loose files and can change nothing, on a warm runner or a cold one", async () => {
  const changes = [
    "touch new",
    "echo more >> loose",
    "rm README.md",
    "git commit --allow-empty -m No",
    "git tag no",
  ];
  const attempts = changes.map((change) => `(${change}) 2>&1 | grep -c 'Read-only file system'`).join("\n");
  const { project } = await createProject(
    server,
    stepsAgent(
      {
        "1.work": "echo draft > loose",
        "asked.ask": `cat loose installed; ${attempts}; touch /tmp/scratch`,
        "4.work": "git status --short; cat loose",
      },
      `[automation]\nsetup = "echo installed | tee installed > .git/info/exclude"\npre_turn = "echo PRE"\npost_turn = "echo POST"`,
    ),
  );
  const task = await startTask(server, project, { code: "asked" });
  const { head } = await task.settled();
  const answered = { kind: "ask", ending: "undeclared", report: "draft\ninstalled\n1\n1\n1\n1\n1" };
  expect(await task.ask()).toMatchObject({ head, turn: answered });
  await runner.stop();
  runner = startTestRunner(server);
  expect(await task.ask()).toMatchObject({ head, turn: answered });
  expect((await task.printed()).match(/PRE|POST/g)).toEqual(["PRE", "POST"]);
  expect((await task.unblock()).turn.report).toBe("?? loose\ndraft");
});

test("the worktree's LAZY.md files are in the same system prompt in every step and turn, until they change", async () => {
  const print = 'cat "$LAZY_SYSTEM_PROMPT_FILE"';
  const { project } = await createProject(server, {
    ...stepsAgent({
      "1.work": `${print}; touch loose`,
      "1.loose_files": `${print}; rm loose`,
      "2.ask": print,
      "3.work": `${print}; echo 'Changed by the task' > LAZY.md`,
      "4.work": print,
    }),
    "LAZY.md": Buffer.from("\uFEFFRoot rule\r\n", "utf16le"),
    "api/LAZY.md": "Nested rule",
    "docs/long/LAZY.md": "x".repeat(40_000),
    "vendor/LAZY.md": "Ignored rule",
    ".gitignore": "vendor/",
  });
  const task = await startTask(server, project);
  const { report, instruction_files } = (await task.settled()).turn;
  expect(instruction_files).toEqual(["LAZY.md", "api/LAZY.md"]);
  expect(report).toMatch(/no authority.*point it out.*Root rule\n.*Nested rule.*- docs\/long\/LAZY.md$/s);
  expect(report).not.toMatch(/Ignored rule|xxx/);
  await task.ask();
  await task.unblock();
  expect((await task.printed()).split(`${report}`)).toHaveLength(5);
  expect((await task.unblock()).turn.report).toBe(report?.replace("Root rule", "Changed by the task"));
});
