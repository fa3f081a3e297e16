import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { commitFiles, createRepository, type Files, git } from "../repositories";
import { type Host, ROLES } from "./host";
import { hostIssuables } from "./issuables";
import { hostMerging } from "./merging";
import { hostPipelines } from "./pipelines";

export type Project = Awaited<ReturnType<typeof hostProject>>;

/** One project of the stand-in. Its rows have GitLab's own fields, and some that the API does not show. */
export async function hostProject(host: Host, path: string, files: Files) {
  const work = await createRepository(host.scratch, files);
  const bare = await mkdtemp(join(host.scratch, "hosted-"));
  await git(bare, "clone", "-q", "--bare", work, ".");
  const web_url = `${host.url}/${path}`;
  const waiting: (() => unknown)[] = [];

  const base = {
    host,
    bare,
    json: {
      ...{ id: host.nextId(), path_with_namespace: path, web_url, http_url_to_repo: `${web_url}.git` },
      ...{
        default_branch: "main",
        merge_method: "merge",
        squash_option: "default_off",
        merge_trains_enabled: false,
      },
      ...{
        only_allow_merge_if_pipeline_succeeds: false,
        only_allow_merge_if_all_discussions_are_resolved: false,
      },
      ...{
        issues_access_level: "enabled",
        builds_access_level: "enabled",
        merge_requests_access_level: "enabled",
      },
    },
    hook: null as { url: string; secret: string } | null,
    /** Access levels by username, of the project's own members or its group's. */
    members: new Map<string, number>(),
    /** Names and wildcards. Nobody may push there, and maintainers may merge. */
    protectedBranches: [] as string[],
    issues: [],
    requests: [],
    pipelines: [],
    /** While this is set, what GitLab does in the background waits for `catchUp`. */
    isBusy: false,

    git: (...args: string[]) => git(bare, ...args),
    tip: (branch: string) => git(bare, "rev-parse", "--verify", `refs/heads/${branch}`).catch(() => null),
    levelOf: (username: string) => base.members.get(username) ?? 0,
    isProtected: (branch: string) =>
      base.protectedBranches.some((name) => new RegExp(`^${name.replaceAll("*", ".*")}$`).test(branch)),
    mayMerge: (username: string, branch: string) =>
      base.levelOf(username) >= (base.isProtected(branch) ? ROLES.maintainer : ROLES.developer),

    inBackground: (job: () => unknown) => (base.isBusy ? void waiting.push(job) : job()),
    async catchUp() {
      base.isBusy = false;
      for (const job of waiting.splice(0)) await job();
    },

    emit(event: string, payload: object) {
      if (base.hook) host.send(base.hook, event, { ...payload, project: { id: base.json.id, web_url } });
    },

    /** A new branch starts from `main`. */
    async push(branch: string, changed: Files): Promise<string> {
      await git(work, "fetch", "-q", bare, (await base.tip(branch)) ? branch : "main");
      await git(work, "checkout", "-q", "--detach", "FETCH_HEAD");
      const commit = await commitFiles(work, changed, "A person's commit");
      await git(work, "push", "-q", bare, `HEAD:refs/heads/${branch}`);
      await self.notePush();
      return commit;
    },
  };
  const self = Object.assign(base, hostIssuables(base), hostPipelines(base), await hostMerging(base));
  return self;
}
