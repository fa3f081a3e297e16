import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@lazy/infra/processes/ports";
import { chooseDriver, DEFAULT_IMAGE } from "@lazy/sandbox/choose-driver";
import { startAgentBench } from "@lazy/testkit/agent-bench";
import { inOrder } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTask, startTestRunner, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { connectServer } from "@lazy/worker/connect-server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { checkImage } from "./run/check-image";

const { LAZY_TEST_ENGINE, LAZY_TEST_IMAGE, LAZY_TEST_RUNTIME } = process.env;
const CONTAINERS = LAZY_TEST_ENGINE
  ? [{ name: LAZY_TEST_ENGINE, image: LAZY_TEST_IMAGE, runtime: LAZY_TEST_RUNTIME }]
  : [];
const NONE = { name: "none" };
/** opencode is slow to start, so it joins only the long run. */
const HARNESSES = ["claude-code", "codex", ...(LAZY_TEST_ENGINE ? ["acp"] : [])];

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

function startRunner(sandbox, options = {}, change = (_assignment) => {}) {
  const real = connectServer(server.url, server.runnerToken);
  const claim = async (input) => {
    const assignment = await real.claim(input);
    if (assignment) change(assignment);
    return assignment;
  };
  const runner = startTestRunner(server, { sandbox, server: { ...real, claim }, ...options });
  onTestFinished(() => runner.stop());
  return runner;
}

const commit = (file: string) => `echo ${file} > ${file}; git add ${file}; git commit -qm ${file}`;

describe.each([NONE, ...CONTAINERS])("with the sandbox $name", { tags: "long" }, (sandbox) => {
  test.each(HARNESSES)("%s commits, calls a tool, and goes on with its conversation", async (harness) => {
    const bench = await startAgentBench();
    onTestFinished(() => bench.close());
    await bench.changeRunner({ sandbox });
    const script = inOrder(
      { calls: [{ name: "Bash", input: { command: commit("made") } }] },
      { calls: [{ name: "mcp__lazy__lazy_final", input: {} }] },
      { text: "Done." },
    );
    const task = await bench.start({ agent: { harness }, script }, { prompt: "The first words" });
    const { turn, branch } = await task.settled();
    expect(turn).toMatchObject({ ending: "final" });
    expect(await task.git("show", `${branch}:made`)).toBe("made");
    await task.unblock("The next words");
    expect(bench.model.conversations.at(-1).prompts.join()).toMatch(/The first words.*The next words/s);
    expect(bench.outcomes.map(({ kind }) => kind)).not.toContain("conversation_lost");
  });

  test("a worktree in a folder with spaces stays warm when the operator switches from bubblewrap and back", async () => {
    const dir = join(server.scratch, `a runner's folder for ${sandbox.name}`);
    const agent = stepsAgent({
      "1.work": `echo warm > cache; ${commit("one")}`,
      "2.work": `cat cache; git fetch -q origin; ${commit("two")}; echo loose > loose; ${toolCall("lazy_final")}`,
      "3.work": `cat cache loose; ${commit("loose")}`,
    });
    const { project } = await createProject(server, { ...agent, ".gitignore": "cache\n" });
    const first = startRunner({ name: "bubblewrap" }, { dir });
    const task = await startTask(server, project);
    await task.settled();
    await first.stop();
    const second = startRunner(sandbox, { dir });
    expect((await task.unblock()).turn).toMatchObject({ ending: "final" });
    await second.stop();
    startRunner({ name: "bubblewrap" }, { dir });
    const { branch } = await task.unblock();
    expect(await task.printed()).toMatch(/^warm\n.*\nwarm\nloose\n$/s);
    expect(await task.git("log", "--format=%s", "-3", branch)).toBe("loose\ntwo\none");
  });

  test("a read-only turn reads the work, and changes neither the worktree nor the branch", async () => {
    const runner = startRunner(sandbox, {}, ({ turn }) => {
      turn.read_only = turn.sequence === 2;
    });
    const agent = stepsAgent({
      "1.work": commit("one"),
      "2.work": `git show HEAD:one; (echo spoilt > one; ${commit("two")}) 2>/dev/null || true`,
    });
    const task = await startTask(server, (await createProject(server, agent)).project);
    await task.settled();
    const { branch } = await task.unblock();
    expect(await task.printed()).toBe("one\n");
    expect(await task.git("log", "--format=%s", "-1", branch)).toBe("one");
    expect(readFileSync(join(task.worktree(runner.dir), "one"), "utf8")).toBe("one\n");
    expect(existsSync(join(task.worktree(runner.dir), "two"))).toBe(false);
  });
});

describe.each(CONTAINERS)("with the engine $name", (sandbox) => {
  test("a project's image is used, and one that is not there fails only its own turn", async () => {
    const image = `localhost/lazy-test-${randomUUID()}`;
    const engine = (...args) => execFileSync(sandbox.name, args, { stdio: "ignore" });
    const base = sandbox.image ?? DEFAULT_IMAGE;
    const container = String(execFileSync(sandbox.name, ["create", base, "true"])).trim();
    engine("commit", "--change=ENV FLAVOUR=own", container, image);
    engine("rm", container);
    onTestFinished(() => void engine("rmi", "--force", image));
    // Nothing listens on a port that was free a moment ago, so the pull ends at once.
    const absent = `127.0.0.1:${await freePort()}/absent`;
    startRunner(sandbox, {}, ({ turn, sandbox }) => {
      sandbox.image = turn.sequence === 1 ? absent : image;
      sandbox.private_hosts = ["localhost", "127.0.0.1"];
    });
    const { project } = await createProject(server, stepsAgent({ "2.work": "echo $FLAVOUR" }));
    const task = await startTask(server, project);
    expect((await task.settled()).turn.problem).toContain(`sandbox.image "${absent}" cannot be used`);
    await task.unblock();
    expect(await task.printed()).toBe("own\n");
  });
});

describe("a project's image", () => {
  const check = (name, settings, warn = (_text) => {}) =>
    checkImage(
      { driver: chooseDriver({ name }), testedImages: new Set() },
      { private_hosts: [], ...settings },
      warn,
    );

  test.each([
    ["127.0.0.1:5000/tools", /private address.*LAZY_ALLOW_PRIVATE_HOSTS/],
    ["localhost/tools", /private address/],
    ["oci:/srv/image", /write an image's name/],
  ])("%s is refused before any engine sees it", async (image, message) => {
    await expect(check("podman", { image })).rejects.toThrow(message);
  });

  test("is said to have no effect without containers", async () => {
    const warnings = [];
    await check("bubblewrap", { image: "node:22" }, (text) => warnings.push(text));
    expect(warnings).toEqual([expect.stringContaining("sandbox.image has no effect")]);
  });
});
