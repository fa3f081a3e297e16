import { useGitlab } from "@lazy/testkit/gitlab/bench";
import { expect, test } from "vitest";

const { setUp } = await useGitlab();

const asked = (head, ...methods) => ({ head, title: "Subject", message: "Body.", methods });

test.each([
  ["merge", "default_off", ["squash", "merge"], ["Subject", "Subject"]],
  ["merge", "default_on", ["merge", "squash"], ["Subject", "A person's commit"]],
  ["merge", "never", ["squash", "merge"], ["Subject", "A person's commit"]],
  ["ff", "always", ["merge", "squash"], ["Subject"]],
  ["ff", "default_off", ["merge"], ["A person's commit"]],
])(
  "with the method %s and squashing %s, a merge by %j adds %j",
  async (merge_method, squash_option, methods, subjects) => {
    const { project, head, forge } = await setUp({ merge_method, squash_option });
    const before = await project.tip("main");
    const merge = await forge.mergePull(1, asked(head, ...methods));
    const commit = await project.tip("main");
    expect(merge).toEqual({ kind: "merged", commit });
    expect((await project.git("log", "--topo-order", "--format=%s", `${before}..main`)).split("\n")).toEqual(
      subjects,
    );
    expect((await forge.readPull(1)).merged).toMatchObject({ commit, by: { login: "lazy" } });
  },
);

test("a merge that GitLab will not make says why", async () => {
  const { project, head, request, forge, open } = await setUp({ squash_option: "never" });
  const words = async (as, method) => (await as.mergePull(1, asked(head, method))).words;
  expect(await words(forge, "squash")).toContain("only by squash");
  expect(await forge.mergePull(1, asked("0".repeat(40), "merge"))).toEqual({ kind: "moved" });
  project.protectedBranches.push("ma*");
  expect(await words(open("ben"), "merge")).toContain("may not merge into main");
  request.heldBy = "not_approved";
  expect(await words(forge, "merge")).toContain("not_approved");
  expect(request.state).toBe("opened");
});

test("a project's merge train is joined and not passed, and an auto-merge is no train", async () => {
  const { head, request, forge, mergeability } = await setUp({ merge_trains_enabled: true });
  request.merge_when_pipeline_succeeds = true;
  expect(await mergeability()).toBe("ready");
  expect(await forge.mergePull(1, asked(head, "squash"))).toEqual({ kind: "queued" });
  expect(await forge.readPull(1)).toMatchObject({ state: "open", mergeability: "queued", lacksGate: false });
  request.state = "locked";
  expect(await mergeability()).toBe("queued");
  request.state = "opened";
  await forge.dequeuePull(1);
  expect(await mergeability()).toBe("ready");
});

test("each merge status has its meaning, and one that Lazy does not know blocks", async () => {
  const { project, request, forge, mergeability } = await setUp({
    only_allow_merge_if_all_discussions_are_resolved: true,
  });
  expect((await forge.readPull(1)).mergeability).toBe("unknown");
  const meanings = {
    need_rebase: "behind",
    approvals_syncing: "unknown",
    requested_changes: "blocked",
    constructor: "blocked",
  };
  for (const [status, meaning] of Object.entries(meanings)) {
    request.heldBy = status;
    expect(await mergeability()).toBe(meaning);
  }
  await project.addNote("ben", request, "Why?", { resolved: false });
  expect(await mergeability()).toBe("unresolved");
  await project.push("main", { "a.txt": "other\n" });
  expect(await mergeability()).toBe("conflict");
});

test.each([
  ["A".repeat(255), true, "draft"],
  ["Draft: the terms of sale", false, "ready"],
])(
  "a merge request is a draft only if Lazy wants one, whatever its title (%#)",
  async (title, draft, standing) => {
    const { project, forge } = await setUp();
    await project.push("more", { "b.txt": "b" });
    const number = await forge.openPull({ branch: "more", target: "main", title, body: "", draft });
    await forge.readPull(number);
    expect((await forge.readPull(number)).mergeability).toBe(standing);
  },
);

test("a fork's merge request from a branch of the same name is not the task's", async () => {
  const { request, forge } = await setUp();
  expect(await forge.findPull("work")).toBe(1);
  request.source_project_id = 7;
  expect(await forge.findPull("work")).toBeNull();
  expect(await forge.listPulls()).toMatchObject([{ number: 1, isFork: true }]);
});
