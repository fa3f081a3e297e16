// @module-tag long
import { committing } from "@lazy/testkit/engine-bench";
import { onEachForge } from "@lazy/testkit/forges/on-each-forge";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { expect, test } from "vitest";

onEachForge(
  (hub) => {
    const gateIn = (pipeline) => pipeline.jobs.find(({ name }) => name === "lazy/accept")?.status;

    test("a thread that is resolved unread starts nothing until it is opened again, and a later reply comes with its start", async () => {
      const { repo, number, show } = await hub.submitted();
      const project = hub.forge.projects.at(-1);
      const [request] = project.requests;
      await repo.review("ben", number, { lines: [{ path: "work.txt", line: 1, body: "Is one right?" }] });
      const first = request.notes.at(-1);
      const resolve = async (resolved: boolean) => {
        for (const note of request.notes) if (note.discussion === first.discussion) note.resolved = resolved;
        await hub.poll();
        await hub.pass(120);
      };
      first.resolved = true;
      await resolve(true);
      expect(await show()).toMatchObject({
        turns: [{ cause: "start" }],
        pull_request: { comments: [{ ignored: expect.stringContaining("was resolved") }] },
      });
      await resolve(false);
      expect(await hub.turn()).toContain("Is one right?");

      await project.addNote("ben", request, "No, undo that.", { discussion: first.discussion });
      await resolve(true);
      expect(await hub.turn()).toMatch(/thread began with.*Is one right\?.*It replies.*No, undo that/s);
    });

    test("a pipeline that starts later gets Lazy's status, and a merge during a turn leaves none running", async () => {
      const { repo, number, pull, show } = await hub.submitted();
      const project = hub.forge.projects.at(-1);
      const later = project.addPipeline((await show()).head, "lazy/work");
      project.addJob(later, { name: "test", status: "success" });
      await hub.react();
      expect(gateIn(later)).toBe("success");

      await repo.comment("ben", pull, "One more thing.");
      await hub.react();
      expect([gateIn(later), later.status]).toEqual(["pending", "running"]);
      await repo.merge("ana", number);
      await hub.until(async () => expect((await show()).pull_request.state).toBe("merged"));
      expect([gateIn(later), later.status]).toEqual(["skipped", "success"]);
    });

    test("a task that is closed during a turn has its merge request closed before its pipeline can pass", async () => {
      const { repo, pull, name } = await hub.submitted();
      const [request] = hub.forge.projects.at(-1).requests;
      await repo.comment("ben", pull, "One more thing.");
      await hub.react();
      const states = [];
      hub.forge.interfere = (_, path) => void (path.includes("/statuses/") && states.push(request.state));
      await hub.through(hub.server.api.tasks.close.mutate({ ...name, reason: "No." }));
      await hub.react();
      expect(states).toEqual(["closed"]);
    });

    test.each([
      ["an agent's commit stays held", true, "failed"],
      ["a person's own head is free", false, "success"],
    ])("once an adopted task is closed, %s", async (_, hasWorked, result) => {
      const { name } = await hub.connected();
      const { api } = hub.server;
      const project = hub.forge.projects.at(-1);
      await project.push("topic", { "topic.txt": "one\n" });
      const request = await project.openRequest("ben", { source_branch: "topic", title: "Topic" });
      await api.tasks.adopt.mutate({ project: name.project, source: "topic", code: "work" });
      await hub.react();
      if (hasWorked) await hub.bench.resume(name, committing({ "agent.txt": "x" }));
      await hub.react();
      project.addJob(project.addPipeline(request.sha, "topic"), { name: "test", status: "success" });
      await api.tasks.close.mutate({ ...name, reason: "No." });
      await hub.react();
      expect([request.state, project.headPipeline(request).status]).toEqual(["opened", result]);
    });

    test("an accept's warning speaks of a merge request", async () => {
      const { show } = await hub.submitted();
      await hub.forge.projects
        .at(-1)
        .postStatus("ci", (await show()).head, { name: "test", state: "running" });
      await hub.poll();
      expect(JSON.stringify(await show())).toContain("not finished on its merge request");
    });

    test("an accept waits on the merge train, and the train's merge completes the task", async () => {
      const { name, show } = await hub.submitted();
      const project = hub.forge.projects.at(-1);
      const [request] = project.requests;
      project.json.merge_trains_enabled = true;
      await hub.through(hub.server.api.tasks.accept.mutate(name));
      await hub.until(async () => expect((await show()).pull_request.mergeability).toBe("queued"));
      expect([(await show()).status, request.state]).toEqual(["merging", "opened"]);
      await project.merge("lazy", request);
      await hub.until(async () => expect((await show()).status).toBe("complete"));
      expect((await show()).last_accept.commit).toBe(await project.tip("main"));
    });

    test("an agent's quick actions do not run, and its answer is not taken for a person's comment", async () => {
      const { repo, pull, show } = await hub.submitted();
      await repo.comment("ben", pull, "Is it done?");
      await hub.react();
      const [{ id }] = (await show()).pull_request.comments;
      await hub.turn(async (worktree) => {
        await committing({ "work.txt": "done\n" })(worktree);
        await mcpClient(hub.server.url, worktree.token).call("lazy_reply", {
          comment: id,
          message: "Yes.\r\n/approve\n/merge\n",
        });
      });
      await hub.poll();
      await hub.react();
      expect((await repo.comments(pull)).at(-1).body).toMatch(/lazy:answer.*\/\u2060merge/s);
      expect(hub.forge.projects.at(-1).quickActions).toEqual([]);
      expect(await show()).toMatchObject({
        status: "submitted",
        pull_request: { comments: [{ author: "ben" }] },
      });
    });
  },
  ["gitlab"],
);
