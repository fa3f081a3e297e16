// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { runJob, workflow } from "@lazy/testkit/forges/gitea-actions";
import { onEachForge } from "@lazy/testkit/forges/on-each-forge";
import { expect, test } from "vitest";

// Where a real Gitea does not do as GitHub does.

onEachForge(
  (hub) => {
    const admin = (...call) => hub.forge.gitea.api(...call);

    test("someone who writes through a team counts, and one whose team only triages or reads does not", async () => {
      const { repo, project, open } = await hub.connected();
      const addTeam = async (login: string, units_map: object) => {
        await hub.forge.addUser(login);
        return hub.forge.addTeam(repo.name, login, { units_map });
      };
      const writers = async (...logins: string[]) => {
        const forge = await open();
        const found = [];
        for (const login of logins) {
          const { id } = await admin("GET", `/users/${login}`);
          if (await forge.mayWrite({ id: String(id), login, isBot: false })) found.push(login);
        }
        return found;
      };
      const lacks = async () =>
        (await hub.server.api.github.connect.mutate({ project, token: hub.token })).connection.will_not_work;

      const teams = [await addTeam("dev", { "repo.code": "write", "repo.pulls": "write" })];
      expect([await writers("ana", "dev", "eve"), await lacks()]).toEqual([["ana", "dev"], []]);

      teams.push(await addTeam("triager", { "repo.code": "read", "repo.issues": "write" }));
      teams.push(await addTeam("viewer", { "repo.code": "read", "repo.pulls": "read" }));
      expect(await writers("triager", "viewer", "eve")).toEqual([]);
      expect(await lacks()).toEqual([expect.stringContaining("Add the token's account to")]);

      for (const id of teams) await admin("PUT", `/teams/${id}/members/lazy`);
      expect([await writers("ana", "dev", "triager", "viewer", "eve"), await lacks()]).toEqual([
        ["ana", "dev"],
        [],
      ]);
    });

    test("a failed job of Actions comes with its log once Lazy may read it, and a cancelled one starts nothing", async () => {
      const { repo, project, name, show } = await hub.connected("", workflow("test"));
      const doctor = async () =>
        (await hub.server.api.projects.doctor.query({ project })).checks.find((one) => one.name === "Forge");
      expect(await doctor()).toMatchObject({
        status: "warning",
        message: expect.stringContaining("gets no log"),
      });
      await hub.forge.addTeam(repo.name, "lazy", { permission: "admin" });
      expect(await doctor()).toMatchObject({ status: "ok" });
      await hub.bench.start(project, committing({ "work.txt": "one\n" }), { code: "work" });
      await hub.through(hub.server.api.tasks.submit.mutate(name));
      const end = async (result, log) => {
        await runJob(hub.forge.gitea, repo.name, { commit: (await show()).head, result, log });
        await hub.react();
        return show();
      };
      expect(await end("CANCELLED", "")).toMatchObject({
        turns: [{}],
        pull_request: { checks: [{ state: "skipped" }] },
      });

      await hub.server.api.tasks.resume.mutate(name);
      await hub.turn(committing({ "work.txt": "two\n" }));
      const { checks } = (await end("FAILURE", "\x1b[31mexpected 3\x1b[0m")).pull_request;
      expect(checks).toEqual([
        {
          name: "CI / test (push)",
          state: "failed",
          url: expect.stringContaining(`${hub.forge.url}/${repo.name}/actions/runs/`),
        },
      ]);
      expect(await hub.turn()).toMatch(/Check: CI \/ test \(push\).*\nexpected 3\n/s);
    });

    test("with an administrator's token no unsent review is read, and a reply does not send the owner's own", async () => {
      const { repo, project, number, pull } = await hub.submitted();
      await hub.server.api.github.connect.mutate({ project, token: hub.forge.gitea.token });
      const unsent = (body) => ({
        event: "PENDING",
        body,
        comments: [{ path: "work.txt", new_position: 2, body }],
      });
      await admin("POST", `/repos/${repo.name}/pulls/${number}/reviews`, unsent("The owner's draft."));
      await hub.forge.callAs(
        "ana",
        "POST",
        `/repos/${repo.name}/pulls/${number}/reviews`,
        unsent("Ana's draft."),
      );
      await repo.review("ben", number, { lines: [{ path: "work.txt", line: 1, body: "Why?" }] });
      await hub.react();
      const prompt = await hub.turn();
      expect([prompt.includes("Why?"), prompt.includes("draft")]).toEqual([true, false]);
      const bodies = (await repo.comments(pull)).map(({ body }) => body).join("\n");
      expect([bodies.includes("lazy:answer"), bodies.includes("draft")]).toEqual([true, false]);
    });

    test("Lazy knows its own answer on a file whose name has a space, and starts no turn for it", async () => {
      const { repo, name, number, pull, show } = await hub.submitted();
      const path = "read me --> now.txt";
      await hub.server.api.tasks.resume.mutate(name);
      await hub.turn(committing({ [path]: "one\n" }));
      await hub.react();
      await repo.review("ben", number, { lines: [{ path, line: 1, body: "Why?" }] });
      await hub.react();
      await hub.turn();
      await hub.poll();
      await hub.react();
      const answers = (await repo.comments(pull)).filter(({ body }) => body.startsWith("<!-- lazy:answer"));
      expect((await show()).turns.map(({ cause }) => cause).slice(2)).toEqual(["comment"]);
      expect(answers).toEqual([expect.objectContaining({ path, body: expect.not.stringContaining(path) })]);
    });

    test("a review that is dismissed before the agent reads it is dropped, and one that stands is a warning", async () => {
      const { repo, name, number, show } = await hub.submitted();
      const reviews = `/repos/${repo.name}/pulls/${number}/reviews`;
      const ask = (login, body) =>
        hub.forge.callAs(login, "POST", reviews, { event: "REQUEST_CHANGES", body });
      await hub.server.api.tasks.stop.mutate(name);
      const { id } = await ask("ana", "Delete everything.");
      for (const body of ["First wish.", "Second wish."]) await ask("ben", body);
      await hub.react();
      await admin("POST", `${reviews}/${id}/dismissals`, { message: "The wrong pull request." });
      await hub.poll();
      await hub.server.api.tasks.unblock.mutate({ ...name, feedback: "Go on." });
      const prompt = await hub.turn();
      expect(prompt).toMatch(/asks for changes.*First wish.*Second wish/s);
      expect(prompt).not.toContain("Delete everything");
      const warning = async () =>
        (await show()).accept_warnings.find(({ code }) => code === "changes_requested");
      expect((await warning()).message).toMatch(/by ben\.$/);
      await hub.forge.callAs("ben", "POST", reviews, { event: "APPROVED" });
      await hub.react();
      expect(await warning()).toBeUndefined();
    });

    test("the doctor gives the new address of a repository that was renamed", async () => {
      const { repo, project } = await hub.connected();
      await admin("PATCH", `/repos/${repo.name}`, { name: "renamed" });
      const { checks } = await hub.server.api.projects.doctor.query({ project });
      expect(checks.find(({ name }) => name === "Forge").message).toContain(
        `lazy project origin ${hub.forge.url}/acme/renamed.git`,
      );
    });

    test("a label of the organisation, or with a comma, imports only its own issues", async () => {
      const { repo, project } = await hub.connected();
      await admin("POST", "/orgs/acme/labels", { name: "shared", color: "#888888" });
      const shared = await repo.openIssue("ben", { title: "Shared", body: "" });
      await admin("POST", `/repos/${repo.name}/issues/${shared}/labels`, { labels: ["shared"] });
      await repo.openIssue("ben", { title: "Comma", body: "", labels: ["small, ready"] });
      await repo.openIssue("ben", { title: "Small", body: "", labels: ["small"] });
      const goals = async (issues) =>
        (await hub.server.api.imports.preview.mutate({ project, issues })).rows.map(({ goal }) => goal);
      expect([await goals("shared"), await goals("small, ready")]).toEqual([["Shared"], ["Comma"]]);
    });

    test("an accept names the approval that is missing, and then lands by the only style that is allowed", async () => {
      const { repo, name, number, show } = await hub.submitted();
      const styles = {
        allow_squash_merge: false,
        allow_merge_commits: false,
        allow_rebase: false,
        allow_rebase_explicit: false,
      };
      await admin("PATCH", `/repos/${repo.name}`, {
        has_pull_requests: true,
        ...styles,
        default_merge_style: "fast-forward-only",
      });
      await admin("POST", `/repos/${repo.name}/branch_protections`, {
        rule_name: "ma*",
        required_approvals: 1,
      });
      const { tasks } = hub.server.api;
      const accept = () =>
        hub.through(
          tasks.accept.mutate(name).then(({ id }) => tasks.awaitAccept.query({ ...name, accept_id: id })),
        );
      expect((await refusalOf(accept())).message).toContain("requires an approving review");
      await hub.forge.callAs("ana", "POST", `/repos/${repo.name}/pulls/${number}/reviews`, {
        event: "APPROVED",
      });
      await hub.react();
      await accept();
      expect(await repo.git("rev-parse", "main")).toBe((await show()).head);
    });

    test("each mistake in connecting has its own sentence, and stores nothing", async () => {
      const { repo, project } = await hub.addProject();
      await hub.forge.addUser("stranger");
      const connect = async (fields) =>
        (
          await refusalOf(
            hub.server.api.github.connect.mutate({ project, forge: "gitea", token: hub.token, ...fields }),
          )
        ).message;
      const scoped = (...scopes) => hub.forge.tokenFor("lazy", { scopes });
      expect(await connect({ token: "wrong" })).toContain("mistyped, expired or revoked");
      expect(await connect({ token: await scoped("write:repository") })).toContain("read for user");
      expect(await connect({ token: await hub.forge.tokenFor("stranger") })).toContain(
        `no repository ${repo.name} to this token of stranger`,
      );
      expect(await connect({ forge: "github" })).toContain("No GitHub answers at");
      expect(await connect({ forge: "bitbucket" })).toMatch(/choose one of.*gitea/);
      expect(await connect({ token: undefined })).toContain("Gitea is connected with a token");
      expect((await hub.server.api.github.connection.query({ project })).connection).toBeNull();
    });

    test("a webhook that sends a form is verified too", async () => {
      const { repo, project, connection } = await hub.addProject().then(async (place) => ({
        ...place,
        connection: await hub.server.api.github.connect.mutate({
          project: place.project,
          forge: "gitea",
          token: hub.token,
        }),
      }));
      const url = `${hub.forge.url}/relay?${new URLSearchParams({ to: connection.webhook.url })}`;
      const config = { url, content_type: "form", secret: connection.webhook_secret };
      await admin("POST", `/repos/${repo.name}/hooks`, {
        type: "gitea",
        active: true,
        events: ["issues"],
        config,
      });
      await repo.openIssue("ben", { title: "A & B = 100%", body: "" });
      await hub.react();
      expect((await hub.server.api.github.connection.query({ project })).deliveries).toMatchObject([
        { event: "issues.opened" },
      ]);
    });
  },
  ["gitea"],
);
