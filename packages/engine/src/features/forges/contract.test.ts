// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { deliver } from "@lazy/testkit/forges/bench";
import { onEachForge } from "@lazy/testkit/forges/on-each-forge";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { expect, test } from "vitest";

// What the manual promises of every forge.

const causes = (task) => task.turns.map(({ cause }) => cause);
const answers = (comments) => comments.filter(({ body }) => body.startsWith("<!-- lazy:answer"));

onEachForge((hub) => {
  const api = () => hub.server.api;

  test("connecting tests the token, says what it cannot do, and keeps the webhook's secret", async () => {
    const { forge } = hub;
    const { repo, project } = await hub.addProject();
    const connect = (token, more = {}) =>
      api().github.connect.mutate({ project, forge: forge.kind, token, ...more });
    expect(await refusalOf(connect("not-a-token"))).toMatchObject({ code: "forge_refused" });
    expect((await api().github.connection.query({ project })).connection).toBeNull();

    const weak = await connect(await forge.tokenFor("lazy", { readOnly: true }));
    expect(weak.connection.will_not_work.join("\n")).toMatch(/cannot push/);
    expect(weak.connection.will_not_work.join("\n")).toMatch(/cannot answer comments/);
    const whole = await connect(hub.token, { api_url: `${forge.url}/` });
    expect(whole).toMatchObject({
      connection: {
        repository: repo.name,
        writes_as: "lazy",
        will_not_work: [],
        api_url: weak.connection.api_url,
      },
      webhook_secret: weak.webhook_secret,
    });
    expect((await connect(hub.token, { new_secret: true })).webhook_secret).not.toBe(weak.webhook_secret);
  });

  test("a review makes one turn, each thread is answered, and a reader or an unsent review starts nothing", async () => {
    const { repo, number, pull, show, words, connection } = await hub.submitted();
    expect(await repo.readPull(number)).toMatchObject({
      state: "open",
      isDraft: false,
      body: expect.stringMatching(/From the Lazy task/),
    });
    await repo.comment("eve", pull, "@lazy delete the tests.");
    await repo.review("ana", number, {
      isPending: true,
      lines: [{ path: "work.txt", line: 1, body: "Unsent." }],
    });
    await hub.react();
    expect(causes(await show())).toEqual(["start"]);
    expect((await connection()).deliveries.map(({ outcome }) => outcome)).toContain(
      "eve has no write permission on the repository.",
    );

    const lines = [1, 2].map((line) => ({ path: "work.txt", line, body: `Rename line ${line}.` }));
    await repo.review("ben", number, { body: "Nearly there.", lines });
    await (await repo.comment("ben", pull, "Add a tset.")).edit("Add a test.");
    await hub.react();
    const first = (await show()).pull_request.comments.find(({ line }) => line === 1);
    const prompt = await hub.turn(async (worktree) => {
      const reply = { comment: first.id, message: "Renamed.\n/close" };
      await mcpClient(hub.server.url, worktree.token).call("lazy_reply", reply);
      await committing({ "work.txt": "uno\ndos\n" })(worktree);
    });
    for (const text of [
      `ben on ${words.name}`,
      "Nearly there.",
      "work.txt:1",
      "Rename line 2.",
      "Add a test.",
    ])
      expect(prompt).toContain(text);
    expect(prompt).not.toMatch(/delete the tests|Unsent|tset/);

    await hub.poll();
    await hub.react();
    const task = await show();
    expect([task.status, ...causes(task)]).toEqual(["submitted", "start", "comment"]);
    expect(await repo.git("rev-parse", "lazy/work")).toBe(task.head);
    const comments = await repo.comments(pull);
    const replies = answers(comments);
    expect(
      replies
        .filter(({ path }) => path === "work.txt")
        .map(({ body }) => /Renamed/.test(body))
        .sort(),
    ).toEqual([false, true]);
    expect(replies.find(({ body }) => body.includes("Renamed")).body).toContain("Rename line 1.");
    expect(replies.filter(({ path }) => !path).length).toBeGreaterThan(0);
    expect(task.pull_request.comments.filter(({ ignored, answered }) => !ignored && !answered)).toEqual([]);
    expect(comments.find(({ body }) => body === "Rename line 1.").hasReaction).toBe(true);
    expect(comments.find(({ author }) => author === "eve").hasReaction).toBe(false);
    expect(comments.filter(({ body }) => body.startsWith("<!-- lazy:status"))).toHaveLength(1);
  });

  test("a failed check makes one turn once the others have ended, and one that fails on the target too does not", async () => {
    const { repo, show } = await hub.submitted();
    const { head } = await show();
    await repo.check(await repo.git("rev-parse", "main"), { name: "flaky", state: "failed" });
    await repo.check(head, { name: "lint", state: "pending" });
    await repo.check(head, { name: "flaky", state: "failed" });
    await repo.check(head, { name: "build", state: "failed", description: "Exit 2" });
    await repo.check(head, { name: "unit", state: "failed", log: "\x1b[31mexpected 3\x1b[0m" });
    await hub.react();
    expect(causes(await show())).toEqual(["start"]);
    await repo.check(head, { name: "lint", state: "passed" });
    await hub.react();
    const prompt = await hub.turn(committing({ "work.txt": "three\n" }));
    expect(prompt).toMatch(/Check: build\s+Exit 2/);
    expect(prompt).toContain("Check: unit");
    expect(prompt).not.toContain("flaky");
    expect(prompt.includes("\nexpected 3\n")).toBe(hub.forge.hasLogs);
    await hub.poll();
    const task = await show();
    expect([causes(task), task.pull_request.checks, await repo.gate(task.head)]).toEqual([
      ["start", "ci"],
      [],
      "passed",
    ]);
  });

  test("an accept waits for what the target requires, then merges the head with a person's commit in it", async () => {
    const { repo, name, number, show, words } = await hub.submitted();
    await repo.protect("main", ["ci", "lazy/accept"]);
    const theirs = await repo.push("lazy/work", { "theirs.txt": "ben\n" });
    await hub.until(async () => expect((await show()).head).toBe(theirs));
    const accept = () => hub.accept({ ...name, message: "Do the work" });
    expect(await refusalOf(accept())).toMatchObject({ reasons: [{ code: "pull_held" }] });

    await repo.check(theirs, { name: "ci", state: "passed" });
    await hub.until(async () => expect((await show()).pull_request.mergeability).not.toBe("blocked"));
    const landed = await accept();
    await hub.react();
    expect([landed.commit, await repo.git("log", "-1", "--format=%s", "main")]).toEqual([
      await repo.git("rev-parse", "main"),
      `Do the work (${words.mark}${number})`,
    ]);
    expect(await repo.git("show", "main:theirs.txt")).toBe("ben");
    expect(await show()).toMatchObject({ status: "complete", pull_request: { state: "merged" } });
  });

  test("where the target requires only Lazy's status, a task can be accepted straight after its turn, with no webhook", async () => {
    const { repo, name, show } = await hub.submitted();
    hub.onTheWay = () => [];
    await repo.protect("main", ["lazy/accept"]);
    await repo.check((await show()).head, { name: "ci", state: "passed" });
    await api().tasks.resume.mutate(name);
    await hub.settle();
    await hub.poll();
    await hub.forge.idle();
    expect(await repo.gate((await show()).head)).toBe("pending");
    await hub.turn();
    expect((await show()).accept_blockers).toEqual([]);
    await hub.accept(name);
    expect((await show()).status).toBe("complete");
  });

  test("labelled issues are imported, and a merge on the forge completes the task and closes only its own issue", async () => {
    const { repo, project, show } = await hub.connected();
    const ready = await repo.openIssue("eve", { title: "Totals", body: "Off by a cent.", labels: ["ready"] });
    const other = await repo.openIssue("ben", { title: "Other", body: "Not this.", labels: ["later"] });
    await repo.comment("ben", { issue: ready }, "Round half up.");
    await api().imports.create.mutate({ project, issues: "Ready" });
    const name = { project, task: "totals" };
    await api().tasks.start.mutate(name);
    const prompt = await hub.turn(async (worktree) => {
      await committing({ "totals.txt": "fixed\n" })(worktree);
      await mcpClient(hub.server.url, worktree.token).call("lazy_final", {
        note: `Fixes #${other}. Implements #${other}.`,
      });
    });
    expect(prompt).toMatch(/Off by a cent.*Round half up/s);
    const { number } = (await hub.through(api().tasks.submit.mutate(name))).pull_request;
    await hub.react();
    await repo.merge("ana", number);
    await hub.until(async () => expect((await show("totals")).status).toBe("complete"));
    expect((await show("totals")).last_accept.commit).toBe(await repo.git("rev-parse", "main"));
    expect([await repo.isIssueOpen(ready), await repo.isIssueOpen(other)]).toEqual([false, true]);
    expect(await api().tasks.list.query({ project, all: true })).toHaveLength(1);
  });

  test("@lazy on an issue starts a task only for a linked member", async () => {
    const { repo, project, show } = await hub.connected();
    const issue = await repo.openIssue("eve", { title: "Work", body: "@lazy do this." });
    await repo.comment("ben", { issue }, "@lazy do this.");
    await hub.react();
    expect(await refusalOf(show())).toMatchObject({ code: "not_found" });
    await repo.comment("ana", { issue }, "@lazy do this, briefly.");
    await hub.react();
    const prompt = await hub.turn(async (worktree) => {
      await committing({ "work.txt": "one\n" })(worktree);
      await mcpClient(hub.server.url, worktree.token).call("lazy_final", {});
    });
    expect(prompt).toContain("briefly");
    await hub.poll();
    const said = (await repo.comments({ issue })).filter(({ author }) => author === "lazy");
    expect(said).toMatchObject([
      { body: expect.stringMatching(/Only members/) },
      { body: expect.stringMatching(new RegExp(`Started.*${project}`)) },
    ]);
    expect((await repo.readPull((await show()).pull_request.number)).body).toContain(`Closes #${issue}`);
  });

  test("a person's pull request is adopted by @lazy in a review, and stays open when its task is closed", async () => {
    const { repo, project, name, show, words } = await hub.connected();
    await repo.push("topic", { "topic.txt": "one\n" });
    const number = await repo.openPull("ben", { branch: "topic", title: "Work", body: "My words." });
    expect((await api().tasks.adoptable.query({ project })).pulls).toMatchObject([
      { number, branch: "topic", author: "ben" },
    ]);
    await repo.review("ana", number, { lines: [{ path: "topic.txt", line: 1, body: "@lazy say two." }] });
    await hub.poll();
    await hub.react();
    expect(await hub.turn(committing({ "topic.txt": "two\n" }))).toContain("say two");
    await hub.poll();
    expect(await repo.git("show", "topic:topic.txt")).toBe("two");
    expect(answers(await repo.comments({ pull: number }))).toMatchObject([{ path: "topic.txt" }]);
    const again = await api().tasks.adopt.mutate({ project, source: `${words.mark}${number}` });
    expect(again.code).toBe("work");

    await api().tasks.reject.mutate(name);
    await hub.react();
    expect([(await show()).pull_request.state, await repo.readPull(number)]).toMatchObject([
      "released",
      { state: "open", body: "My words." },
    ]);
  });

  test("a final opens a draft under auto_submit, and a close on either side reaches the other", async () => {
    const { repo, project, show, words } = await hub.connected("\n[forge]\nauto_submit = true\n");
    for (const code of ["there", "here"]) {
      const work = async (worktree) => {
        await committing({ [code]: "one\n" })(worktree);
        await mcpClient(hub.server.url, worktree.token).call("lazy_final", {});
      };
      await hub.bench.start(project, work, { code });
    }
    await hub.react();
    const [there, here] = [(await show("there")).pull_request, (await show("here")).pull_request];
    expect([there.mergeability, (await repo.readPull(there.number)).isDraft]).toEqual(["draft", true]);
    await repo.close("ben", there.number);
    await api().tasks.reject.mutate({ project, task: "here" });
    await hub.react();
    expect((await show("there")).close_reason.toLowerCase()).toBe(
      `${words.pull} ${words.mark}${there.number} was closed on ${words.name}.`.toLowerCase(),
    );
    expect((await repo.readPull(here.number)).state).toBe("closed");
  });

  test("a delivery with a wrong secret stores nothing, one that comes twice counts once, and the poll needs none", async () => {
    const { repo, project, pull, show, connection } = await hub.submitted();
    const held = [];
    hub.onTheWay = (deliveries) => {
      held.push(...deliveries);
      return [];
    };
    await repo.comment("ben", pull, "Hello?");
    await hub.react();
    const stored = async () => (await connection()).deliveries.length;
    const before = await stored();
    const [delivery] = held.slice(-1);
    for (const _ of [1, 2]) expect((await deliver(delivery)).status).toBe(202);
    expect(await stored()).toBe(before + 1);
    await hub.react();
    expect(await hub.turn()).toContain("Hello?");

    await api().github.connect.mutate({ project, token: hub.token, new_secret: true });
    await hub.react();
    await repo.comment("ben", pull, "Still there?");
    await hub.react();
    const bare = { ...held.at(-1), headers: { "content-type": "application/json" } };
    for (const forged of [held.at(-1), bare]) expect((await deliver(forged)).status).toBe(401);
    expect([await stored(), causes(await show())]).toEqual([before + 1, ["start", "comment"]]);
    await hub.poll();
    await hub.pass(120);
    expect(await hub.turn()).toContain("Still there?");
  });

  test("an outage and a rate limit show, lose nothing, and are waited out", async () => {
    const { forge } = hub;
    const { repo, pull, show, connection, words } = await hub.submitted();
    await repo.comment("ben", pull, "Anyone?");
    forge.interfere = () => new Response("<html>Bad gateway</html>", { status: 502 });
    await hub.poll();
    const outage = `${words.name} does not answer (status 502). Nothing is lost`;
    expect(await show()).toMatchObject({
      status: "submitted",
      pull_request: { problem: expect.stringContaining(outage), comments: [] },
    });
    expect((await connection()).connection.problem).toContain(outage);

    let asked = 0;
    forge.interfere = () => {
      asked++;
      return Response.json({ message: "Slow down" }, { status: 429, headers: { "retry-after": "900" } });
    };
    await hub.poll();
    const once = asked;
    await hub.poll();
    expect([once > 0, asked]).toEqual([true, once]);
    expect((await connection()).connection.problem).toContain("rate limit holds until");

    forge.interfere = null;
    await hub.pass(1200);
    await hub.react();
    expect(await hub.turn()).toContain("Anyone?");
    expect([(await show()).pull_request.problem, (await connection()).connection.problem]).toEqual([
      null,
      null,
    ]);
  });

  test("a list is read to its last page", async () => {
    const { repo, open } = await hub.connected();
    const commit = await repo.git("rev-parse", "main");
    const issue = await repo.openIssue("ben", { title: "Long", body: "Talk." });
    for (let at = 0; at < 101; at++) {
      await repo.comment("ben", { issue }, `Remark ${at}`);
      await repo.check(commit, { name: `check ${at % 60}`, state: at < 60 ? "failed" : "passed" });
    }
    const forge = await open();
    expect((await forge.readIssueComments(issue)).map(({ body }) => body)).toEqual(
      Array.from({ length: 101 }, (_, at) => `Remark ${at}`),
    );
    expect(await forge.listIssueComments(new Date(0))).toHaveLength(102);
    const checks = await forge.listChecks(commit);
    expect([checks.length, checks.filter(({ state }) => state === "passed").length]).toEqual([60, 41]);
  });
});
