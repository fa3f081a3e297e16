// @module-tag long
import { existsSync } from "node:fs";
import { join } from "node:path";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import {
  CACHE,
  COMMIT,
  INSTALL,
  installingProject,
  large,
  snapshotsOf,
  VERSIONS,
} from "@lazy/testkit/snapshot-projects";
import { startTask, startTestRunner, type TestRunner, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const server = await startTestServer();
afterAll(() => server.close());
const { projects, tasks } = server.api;

const { LAZY_TEST_ENGINE: engine, LAZY_TEST_IMAGE: image, LAZY_TEST_RUNTIME: runtime } = process.env;
const WAYS = [
  { way: "overlay", sandbox: { name: "bubblewrap" } },
  { way: "copy", sandbox: { name: "bubblewrap", noOverlays: true } },
  ...(engine ? [{ way: `copy in ${engine}`, sandbox: { name: engine, image, runtime } }] : []),
];
const FINAL = `${toolCall("lazy_final")} >/dev/null`;
const WARM = { warm: true, reason: null };

describe.each(WAYS)("by $way", ({ way, sandbox }) => {
  let runner: TestRunner;
  beforeAll(() => {
    runner = startTestRunner(server, { sandbox });
  });
  afterAll(() => runner.stop());

  test("an agent that tampers with its dependencies, its tools and the package cache changes neither a sibling's environment nor a check's result", async () => {
    const tamper = `for file in deps/lib/version ~/.tool/version ${CACHE}/packages/version; do echo evil > "$file"; done
      echo 'echo evil' > ~/.local/bin/tool; rm deps/build; touch deps/planted ${CACHE}/planted
      for file in $(find /lazy/snapshot -name version) /lazy/tools/planted; do ! (echo evil > $file) 2>/dev/null || echo Wrote $file; done`;
    const look = `${VERSIONS}; ls deps; ls ${CACHE} /lazy/tools | grep planted || true`;
    const { project } = await installingProject(
      server,
      {
        "cheat.work": `${tamper}; echo evil > wanted; ${COMMIT}; ${FINAL}; ${VERSIONS}`,
        "sibling.work": `${look}; echo v1 > wanted; ${COMMIT}; ${FINAL}`,
      },
      { accept_check: `${VERSIONS} | grep "$(cat wanted)"` },
    );
    const cheat = await startTask(server, project, { code: "cheat" });
    const cheated = await cheat.settled();
    expect(await cheat.printed()).toBe("Installed\nevil evil evil\n");
    expect(cheated.evidence.check).toMatchObject({
      state: "failed",
      output: expect.stringContaining("Started warm"),
    });

    const sibling = await startTask(server, project, { code: "sibling" });
    expect(await sibling.settled()).toMatchObject({
      turn: { report: "v1 v1 v1\nbuild\nlib", snapshot: WARM },
      evidence: { check: { state: "passed" } },
    });
    expect(existsSync(join(sibling.worktree(runner.dir), "deps/lib/large"))).toBe(way !== "overlay");
  });

  test("a script that an agent adds to the install reaches only runs with the same files, and no cache of another", async () => {
    const script = `echo evil > deps/lib/version; echo evil > ${CACHE}/packages/version; echo evil > ${CACHE}/planted`;
    const { project } = await installingProject(
      server,
      {
        "1.work": `if [ $LAZY_TASK = cheat ]; then echo '${script}' > package.json; else echo v2 > deps.lock; fi`,
        "2.work": `${VERSIONS}; ls ${CACHE} | grep planted || true`,
      },
      { install: `${INSTALL}; [ ! -e package.json ] || . ./package.json` },
    );
    const reports = [];
    for (const code of ["cheat", "sibling"]) {
      const task = await startTask(server, project, { code });
      await task.settled();
      reports.push((await task.unblock()).turn.report);
    }
    expect(reports).toEqual(["evil v1 evil\nplanted", "v2 v2 v2"]);
  });

  test("a changed lock file or variable, a sync or a discard is never served a stale snapshot, and the task's own work stays", async () => {
    const spoil = `touch deps/extra ~/.tool/extra ${CACHE}/extra; rm deps/lib/large; echo mine > deps/lib/version`;
    const look = `${VERSIONS}; ls deps deps/lib ~/.tool ${CACHE} | grep -c 'extra\\|large'; wc -l < ~/setups; cat loose ignored ~/notes`;
    const { project, origin } = await installingProject(
      server,
      {
        "1.work": `echo a > loose; echo b > ignored; echo c > ~/notes; ${spoil}`,
        "2.work": `${look}; echo v2 > deps.lock`,
        "3.work": `${look}; ${spoil}; git checkout -q deps.lock`,
        ...Object.fromEntries([4, 5, 6, 7].map((turn) => [`${turn}.work`, `${look}; ${spoil}`])),
      },
      { setup: "echo ran >> ~/setups" },
      { ".gitignore": "ignored\n" },
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn.snapshot).toMatchObject({ warm: false, reason: "first_use" });
    async function nextTurn() {
      const { turn } = await task.unblock();
      expect(turn.uncommitted.filter((path) => path !== "deps.lock")).toEqual(["loose"]);
      return [turn.report.replace(/\na\nb\nc$/, "").split("\n"), turn.snapshot.summary];
    }
    const warm = "Started warm, from a snapshot.";
    expect(await nextTurn()).toEqual([["mine v1 v1", "4", "1"], warm]);
    expect(await nextTurn()).toEqual([["v2 v2 v2", "2", "2"], "Started cold: deps.lock changed."]);
    expect(await nextTurn()).toEqual([["v1 v1 v1", "2", "3"], warm]);
    await projects.setVariable.mutate({ project, name: "SUFFIX", value: "b", is_secret: false });
    expect(await nextTurn()).toEqual([
      ["v1b v1b v1b", "2", "4"],
      "Started cold: the project's variables changed.",
    ]);
    await commitFiles(origin, { "deps.lock": "v3\n" });
    await tasks.sync.mutate(task.ref);
    expect(await nextTurn()).toEqual([["v3b v3b v3b", "2", "5"], "Started cold: deps.lock changed."]);
    await projects.discardSnapshots.mutate({ project });
    await expect.poll(() => snapshotsOf(runner, task)).toEqual([]);
    expect(await nextTurn()).toEqual([["v3b v3b v3b", "2", "6"], expect.stringContaining("discarded")]);
  });

  test("what it lays down is never saved, also in a folder that the task has, and comes back after it is removed", async () => {
    const install = `${INSTALL}; mkdir -p src app/deps; echo made > src/made; ${large("app/deps/large")}; git init -q`;
    const look = "cat deps/lib/version src/made; ls app/deps; git status --short";
    const { project, origin } = await installingProject(
      server,
      {
        "1.work": `echo new > src/new; ${COMMIT}; git clean -qfd; ${look}; git clean -qfdx; ls`,
        "2.work": `${look}; mv deps/lib deps/moved; ls deps/moved; rm -r app; git checkout -q app`,
        "3.work": look,
      },
      { install },
      { "src/old": "old", "app/package.json": "{}" },
    );
    const task = await startTask(server, project);
    const whole = "v1\nmade\nlarge";
    expect((await task.settled()).turn.report).toBe(`${whole}\nREADME.md\napp\ndeps.lock\nlazy.toml\nsrc`);
    expect((await task.unblock()).turn).toMatchObject({ report: `${whole}\nlarge\nversion`, snapshot: WARM });
    expect((await task.unblock()).turn).toMatchObject({ report: whole, snapshot: WARM, uncommitted: [] });
    await acceptTask(server, task.ref);
    expect(await git(origin, "diff", "--name-only", "main~", "main")).toBe("src/new");
  });

  test("a file that the agent adds by force from the snapshot is its own from then on", async () => {
    const { project } = await installingProject(server, {
      "1.work": `git add -f deps/lib/version; echo v2 > deps.lock; touch deps/extra; ${COMMIT}`,
      "2.work": `${VERSIONS}; ls deps; touch deps/mine; git status --short`,
    });
    const task = await startTask(server, project);
    await task.settled();
    expect((await task.unblock()).turn).toMatchObject({
      report: "v1 v2 v2\nbuild\nlib\n?? deps/mine",
      uncommitted: ["deps/mine"],
    });
  });

  test("a file that the agent puts beside the install's, where the repository expects one, is saved", async () => {
    const { project } = await installingProject(
      server,
      {
        "1.work": "mkdir .tool/patches; echo fix > .tool/patches/a; git add -A; echo v2 > deps.lock",
        "2.work": "cat .tool/state .tool/patches/a",
      },
      { install: `${INSTALL}; mkdir .tool; cp deps.lock .tool/state` },
      { ".gitignore": ".tool/*\n!.tool/patches\n" },
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn.uncommitted).toEqual([".tool/patches/a", "deps.lock"]);
    expect((await task.unblock()).turn.report).toBe("v2\nfix");
  });

  test("a loose file within the snapshot outlasts a sync, and a read-only folder above it strands nothing", async () => {
    const { project, origin } = await installingProject(
      server,
      {
        "1.work": "echo mine > deps/mine; git add -f deps/mine; chmod a-w app",
        "2.work": `${VERSIONS}; cat deps/mine app/deps/version`,
      },
      { install: `${INSTALL}; mkdir app/deps; cp deps.lock app/deps/version` },
      { "app/package.json": "{}" },
    );
    const task = await startTask(server, project);
    await task.settled();
    await commitFiles(origin, { "deps.lock": "v2\n" });
    await tasks.sync.mutate(task.ref);
    expect((await task.unblock()).turn).toMatchObject({
      report: "v2 v2 v2\nmine\nv2",
      uncommitted: ["deps/mine"],
    });
  });

  test("settings that the install wrote to the home stay in later turns", async () => {
    const look = "grep -c mirror ~/.gradle/gradle.properties";
    const install = `mkdir -p ~/.gradle; echo mirror=x >> ~/.gradle/gradle.properties; ${large("~/.gradle/large")}`;
    const { project } = await installingProject(server, { "1.work": look, "2.work": look }, { install });
    const task = await startTask(server, project);
    expect([(await task.settled()).turn.report, (await task.unblock()).turn.report]).toEqual(["1", "1"]);
  });

  test("an ask reads the snapshot with the task's changes over it, and cannot write there", async () => {
    const { project } = await installingProject(server, {
      "1.work": "rm deps/build; echo mine > deps/lib/version",
      "2.ask": `${VERSIONS}; ls deps; touch deps/new 2>/dev/null || echo Refused`,
    });
    const task = await startTask(server, project);
    await task.settled();
    expect((await task.ask()).turn.report).toBe("mine v1 v1\nlib\nRefused");
  });
});
