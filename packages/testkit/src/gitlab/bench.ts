import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { forgeKind } from "@lazy/forge/forges";
import { afterAll, afterEach, expect } from "vitest";
import { startGitlab } from "./stand-in";

/** The stand-in for one test file, under a relative URL root, with Lazy's client and no engine. */
export async function useGitlab() {
  const scratch = await mkdtemp(join(tmpdir(), "lazy-gitlab-"));
  const gitlab = await startGitlab(scratch, "/code");
  afterEach(() => {
    gitlab.interfere = null;
    expect(gitlab.faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await gitlab.close();
    await rm(scratch, { recursive: true });
  });
  const site = { apiUrl: `${gitlab.url}/api/v4`, fetch };
  let count = 0;

  /** A project with these settings, whose merge request !1 is from the branch `work`. */
  async function setUp(settings = {}) {
    const members = { lazy: "maintainer", ben: "developer", eve: "reporter" } as const;
    const project = await gitlab.addProject(`acme/web/shop-${++count}`, { "a.txt": "1\n2\n3\n" }, members);
    Object.assign(project.json, settings);
    const head = await project.push("work", { "a.txt": "1\ntwo\n3\n" });
    const request = await project.openRequest("ben", { source_branch: "work", title: "Work" });
    const open = (username: string, scopes?: string[]) =>
      forgeKind("gitlab").open(site, project.json.path_with_namespace, gitlab.addToken(username, scopes));
    const forge = open("lazy");
    /** GitLab works it out only once it has been asked. */
    const mergeability = async () => (await forge.readPull(1).then(() => forge.readPull(1))).mergeability;
    return { project, head, request, forge, open, mergeability };
  }

  return { gitlab, site, setUp };
}
