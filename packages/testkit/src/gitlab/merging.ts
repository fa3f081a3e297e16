import { Refusal } from "./host";

const CLOSING =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +((?:(?:issues? +)?#\d+(?: *,? +and +| *,? *))+)/gi;

/** What follows from a push, and merges. */
export async function hostMerging(project) {
  const { json, git, tip } = project;
  let readUpTo = await tip("main");

  /** By the keywords in commits that reach the default branch, and in a merge request that is merged there. */
  async function closeIssues(words = "") {
    if (!project.issues.length) return;
    const from = readUpTo;
    readUpTo = await tip("main");
    const text = `${words}\n${await git("log", "--format=%B", `${from}..${readUpTo}`)}`;
    const named = [...text.matchAll(CLOSING)].flatMap(([, list]) => list.match(/\d+/g).map(Number));
    for (const issue of project.issues)
      if (issue.state === "opened" && named.includes(issue.iid)) project.close("ghost", issue);
  }

  async function followBranches() {
    await closeIssues();
    for (const request of project.requests.filter(({ state }) => state === "opened")) {
      const sha = (await tip(request.source_branch)) ?? request.sha;
      if (sha === request.sha) continue;
      Object.assign(request, {
        sha,
        heads: [...request.heads, sha],
        car: null,
        merge_when_pipeline_succeeds: false,
      });
      project.changed(request, "update");
    }
  }

  /** Git's part of the merge status. GitLab works it out only once it has been asked. */
  async function weigh(request): Promise<boolean> {
    const start_sha = await tip(request.target_branch);
    if (request.diff_refs?.start_sha === start_sha && request.diff_refs.head_sha === request.sha) return true;
    const [diff_refs, tree] = [await self.diffRefs(request), await self.mergeTree(request)];
    Object.assign(request, { diff_refs, has_conflicts: tree === null });
    return false;
  }

  /** The first rule that stands in the way. GitLab asks about CI last. */
  function statusOf(request): string {
    if (request.state !== "opened") return "not_open";
    if (request.draft) return "draft_status";
    if (
      json.only_allow_merge_if_all_discussions_are_resolved &&
      request.notes.some(({ resolved }) => resolved === false)
    )
      return "discussions_not_resolved";
    if (request.has_conflicts) return "conflict";
    if (json.merge_method !== "merge" && request.diff_refs.base_sha !== request.diff_refs.start_sha)
      return "need_rebase";
    if (request.heldBy) return request.heldBy;
    const result = project.headPipeline(request)?.status;
    if (json.only_allow_merge_if_pipeline_succeeds && result !== "success")
      return ["pending", "running"].includes(result) ? "ci_still_running" : "ci_must_pass";
    return "mergeable";
  }

  const self = {
    notePush: async () => void (await project.inBackground(followBranches)),

    /** The tree of its merge, or null if it conflicts. */
    mergeTree: (request) =>
      git("merge-tree", "--write-tree", `refs/heads/${request.target_branch}`, request.sha).catch(() => null),

    async diffRefs({ target_branch, sha: head_sha }) {
      const start_sha = await tip(target_branch);
      return { base_sha: await git("merge-base", start_sha, head_sha), start_sha, head_sha };
    },

    /** As the API shows one merge request. Its head pipeline stays that of an earlier head until there is a new one. */
    async whole(request) {
      const isWeighed = request.state !== "opened" || (await weigh(request));
      return {
        ...{ diff_refs: null, has_conflicts: false, ...request },
        detailed_merge_status: isWeighed ? statusOf(request) : "checking",
        head_pipeline: project.headPipeline(request) ?? project.pipelinesOf(request)[0] ?? null,
      };
    },

    async assertMergeable(username: string, request, sha: string | undefined, status: number) {
      if (!project.mayMerge(username, request.target_branch)) throw new Refusal(401, "401 Unauthorized");
      if (sha && sha !== request.sha)
        throw new Refusal(409, `SHA does not match HEAD of source branch: ${request.sha}`);
      if (request.state === "opened") await weigh(request);
      if (statusOf(request) !== "mergeable")
        throw new Refusal(status, status === 405 ? "405 Method Not Allowed" : "Failed to merge");
    },

    async merge(username: string, request, { squash, ...messages }: Record<string, unknown> = {}) {
      // GitLab ignores `squash: false`.
      request.squash ||= squash === true;
      if (json.squash_option === "always" && !request.squash)
        throw new Refusal(422, "Branch cannot be merged");
      const { base_sha, start_sha } = await self.diffRefs(request);
      const { sha, title, source_branch, target_branch } = request;
      if (request.squash && json.squash_option !== "never")
        request.squash_commit_sha = await git(
          "commit-tree",
          `${sha}^{tree}`,
          "-p",
          base_sha,
          "-m",
          messages.squash_commit_message ?? title,
        );
      const source = request.squash_commit_sha ?? sha;
      const message =
        messages.merge_commit_message ??
        `Merge branch '${source_branch}' into '${target_branch}'\n\n${title}`;
      if (json.merge_method !== "ff")
        request.merge_commit_sha = await git(
          "commit-tree",
          await self.mergeTree(request),
          "-p",
          start_sha,
          "-p",
          source,
          "-m",
          message,
        );
      await git("update-ref", `refs/heads/${target_branch}`, request.merge_commit_sha ?? source);
      Object.assign(request, { state: "merged", merge_user: project.host.user(username) });
      if (request.car) request.car.status = "merged";
      await closeIssues(target_branch === "main" ? `${title}\n${request.description}` : "");
      project.changed(request, "merge");
    },
  };
  return self;
}
