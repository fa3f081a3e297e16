import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SCREENSHOT_COMMAND } from "@lazy/core/prompts/attach-prompt";
import { CHROMIUM } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { startAgentBench } from "@lazy/testkit/agent-bench";
import { inOrder } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { shellAgent, startTask, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

const SECRET = "planted-secret-0123456789";

const bench = await startAgentBench();
afterAll(() => bench.close());
const { server } = bench;

const attach = (path: string) => toolCall("lazy_attach", { path, caption: "A file" });
const download = (url: string) => fetch(url, { headers: { authorization: `Bearer ${server.token}` } });

/** Runs a shell script as the agent, and gives the result of each tool call that it printed. */
async function run(script: string, meanwhile = async () => {}) {
  const { project } = await createProject(server, shellAgent(script));
  await server.api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  const task = await startTask(server, project);
  await meanwhile();
  const { evidence, turn } = await task.settled();
  expect(turn.problem).toBeNull();
  const results = (await task.printed()).trim().split("\n");
  return { files: evidence.files, results: results.map((line) => JSON.parse(line).structuredContent) };
}

for (const name of ["bubblewrap", "none"])
  test(`with the sandbox ${name}, only a regular file of the worktree or the temporary folder is attached`, {
    tags: "long",
  }, async () => {
    await bench.changeRunner({ sandbox: { name } });
    onTestFinished(() => bench.changeRunner());
    const outside = mkdtempSync(join(tmpdir(), "lazy-outside-"));
    onTestFinished(() => rmSync(outside, { recursive: true }));
    chmodSync(outside, 0o755);
    writeFileSync(join(outside, "diary"), "private");
    const odd = '-n $(x) "é"\n*';
    const refused = {
      link: /leads out|does not exist/,
      "folder-link/diary": /leads out|does not exist/,
      [join(outside, "diary")]: /leads out|does not exist/,
      "home-link": /leads out/,
      "/dev/null": /not inside the worktree/,
      pipe: /is a pipe/,
      folder: /is a folder/,
      empty: /is empty/,
      missing: /does not exist/,
      huge: /300 MB, and the limit is 250 MB. Attach the part/,
      "..": /names no file/,
    };
    const { files, results } = await run(`
      ln -s ${outside}/diary link; ln -s ${outside} folder-link; echo mine > ~/note; ln -s ~/note home-link
      mkfifo pipe; mkdir folder; : > empty; truncate -s 300M huge; echo '*' > .git/info/exclude
      ${Object.keys(refused).map(attach).join("\n")}
      echo odd > '${odd}'; ${attach(odd)}
      echo "a $TOKEN" > "$TOKEN.txt"; ${attach(`${SECRET}.txt`)}
      growing=\${TMPDIR:-/tmp}/growing; ln -s "$growing" log; seq 200000 > log
      (while :; do echo more; sleep 0.01; done >> log) & ${attach("log")}; kill $!`);
    expect(results.slice(0, -3).map(({ error }) => error?.message)).toEqual(
      Object.values(refused).map((fault) => expect.stringMatching(fault)),
    );
    expect(files.map(({ name }) => name)).toEqual(['-n $(x) "é" *', "***.txt", "log"]);
    const texts = await Promise.all(files.map(async ({ url }) => (await download(url)).text()));
    expect(texts.map((text) => text.slice(-6))).toEqual(["odd\n", "a ***\n", "\nmore\n"]);
  });

test("a lost reply and a server that goes down in mid-upload lose and double nothing", async () => {
  const realFetch = fetch;
  let uploads = 0;
  let isBack = false;
  let replies = 0;
  const restart = async () => {
    await (await server.goDown())();
    isBack = true;
  };
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    const upload = init?.method === "PUT" ? ++uploads : 0;
    if (upload === 1) init.body.once("readable", () => setImmediate(restart));
    const response = await realFetch(url, init);
    if (upload > 1 && ++replies === 1) throw new TypeError("fetch failed");
    return response;
  });
  onTestFinished(() => spy.mockRestore());
  const { files, results } = await run(`seq 500000 > /tmp/log; ${attach("/tmp/log")}`, () =>
    expect.poll(() => isBack && replies > 1).toBe(true),
  );
  expect(results).toEqual([{ attached: true, name: "log", kind: "text", bytes: 3_388_895, replaced: false }]);
  expect(files).toMatchObject([{ bytes: 3_388_895 }]);
});

test("a separate reviewer attaches from its own sandbox, and the calls of a batch are told to come alone", {
  tags: "long",
}, async () => {
  const call = {
    jsonrpc: "2.0",
    method: "tools/call",
    params: { name: "lazy_attach", arguments: { path: "made", caption: "A file" } },
  };
  const batch = JSON.stringify([1, 2].map((id) => ({ ...call, id })));
  const post = `fetch(process.env.LAZY_MCP_URL, { method: "POST", body: process.argv[1] }).then((r) => r.text())`;
  const agent = stepsAgent({
    "1.work": `echo made > made; git add made; git commit -qm Made; node -e '${post}.then(console.log)' '${batch}'`,
    "2.review": `cat made > /tmp/seen.log; ${attach("/tmp/seen.log")}`,
  });
  const task = await startTask(server, (await createProject(server, agent)).project);
  expect((await task.settled()).turn.report).toContain("by itself, not in a batch");
  await server.api.tasks.review.mutate(task.ref);
  const { evidence, head } = await task.settled();
  expect(evidence.files).toMatchObject([{ name: "seen.log", by_reviewer: true, head, outdated: false }]);
});

for (const harness of ["claude-code", "codex", "acp"])
  test(`${harness} takes a screenshot as it is told to, attaches it and commits, and the file is current`, {
    tags: "long",
  }, async () => {
    await ensurePrograms([CHROMIUM]);
    const serve = `require("http").createServer((_, out) => out.end(fs.readFileSync("page.html"))).listen(8123)`;
    const command = `echo '<!doctype html><h1>A new heading</h1>' > page.html
      node -e '${serve}' > /dev/null 2>&1 &
      until node -e 'fetch("http://localhost:8123")' 2> /dev/null; do sleep 0.1; done
      ${SCREENSHOT_COMMAND.replace("PORT", "8123")}; kill $!; cp /tmp/page.png /tmp/served.png
      ${SCREENSHOT_COMMAND.replace("http://localhost:PORT/", "file://$PWD/page.html")}
      cmp /tmp/page.png /tmp/served.png && echo "$((1 + 1)) pictures alike"; git status --short`;
    const task = await bench.start({
      agent: { harness },
      script: inOrder(
        { calls: [{ name: "Bash", input: { command } }] },
        {
          calls: [
            { name: "mcp__lazy__lazy_attach", input: { path: "/tmp/served.png", caption: "The heading" } },
          ],
        },
        { calls: [{ name: "Bash", input: { command: "git add . && git commit -m Heading" } }] },
      ),
    });
    const { evidence, turn, head, base } = await task.settled();
    const { system, prompts, results } = bench.model.conversations.at(-1);
    expect([system, ...prompts].join()).toContain(SCREENSHOT_COMMAND);
    expect(results[0].output).toMatch(/2 pictures alike\s+\?\? page\.html\s*$/);
    // opencode itself asks npm for its plugins.
    expect([turn.uncommitted, turn.refused_hosts.filter((host) => !host.includes("npmjs"))]).toEqual([
      [],
      [],
    ]);
    expect(head).not.toBe(base);
    expect(evidence.files).toMatchObject([
      { caption: "The heading", kind: "image", head: base, uncommitted: true, outdated: false },
    ]);
    const picture = Buffer.from(await (await download(evidence.files[0].url)).arrayBuffer());
    expect([picture.readUInt32BE(16), picture.readUInt32BE(20)]).toEqual([1280, 800]);
  });
