// Rulesets and classic protection, as they bind a pull request.

/** What GitHub's description requires of a rule's parameters. */
const PARAMETERS = {
  pull_request: {
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_approving_review_count: 0,
    required_review_thread_resolution: false,
  },
  required_status_checks: { strict_required_status_checks_policy: false },
  merge_queue: {
    check_response_timeout_minutes: 60,
    grouping_strategy: "ALLGREEN",
    max_entries_to_build: 5,
    max_entries_to_merge: 5,
    merge_method: "SQUASH",
    min_entries_to_merge: 1,
    min_entries_to_merge_wait_minutes: 5,
  },
};

export function listRules(repo, branch: string) {
  return Object.entries<object>(repo.rules.get(branch) ?? {}).map(([type, given]) => ({
    type,
    ...(type in PARAMETERS && { parameters: { ...PARAMETERS[type], ...given } }),
  }));
}

export function ruleOf(repo, branch: string, type: string) {
  const rule = listRules(repo, branch).find((one) => one.type === type);
  return rule && (rule.parameters ?? {});
}

export const isProtected = (repo, branch: string) => repo.protection.has(branch) || repo.rules.has(branch);

/** Of the checks that the branch requires, on this commit. */
export function requiredStates(repo, branch: string, sha: string): string[] {
  const ofRules = ruleOf(repo, branch, "required_status_checks")?.required_status_checks ?? [];
  return [...(repo.protection.get(branch) ?? []), ...ofRules.map(({ context }) => context)].map(
    (name) =>
      repo.checkRuns.find((run) => run.head_sha === sha && run.name === name)?.conclusion ??
      repo.statuses.find((status) => status.sha === sha && status.context === name)?.state ??
      "pending",
  );
}

export function reviewDecision(repo, pull) {
  const wanted = ruleOf(repo, pull.base.ref, "pull_request")?.required_approving_review_count;
  if (!wanted) return null;
  const reviews = repo.reviews.filter(({ number, state }) => number === pull.number && state !== "COMMENTED");
  const latest = [...new Map(reviews.map(({ user, state }) => [user.id, state])).values()];
  if (latest.includes("CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  return latest.filter((state) => state === "APPROVED").length < wanted ? "REVIEW_REQUIRED" : "APPROVED";
}

/** Each by its first comment. */
export const threadsOf = (repo, pull) =>
  repo.lineComments.filter(({ number, in_reply_to_id }) => number === pull.number && !in_reply_to_id);

/** Any signature counts as verified here. */
export async function commitsOf(repo, pull) {
  const shas = await repo.git("rev-list", "--reverse", `refs/heads/${pull.base.ref}..${pull.head.sha}`);
  return Promise.all(
    shas.split("\n").map(async (sha) => {
      const verified = /^gpgsig /m.test(await repo.git("cat-file", "commit", sha));
      return { sha, commit: { verification: { verified } } };
    }),
  );
}

export async function isBlocked(repo, pull): Promise<boolean> {
  const rule = (type: string) => ruleOf(repo, pull.base.ref, type);
  return Boolean(
    requiredStates(repo, pull.base.ref, pull.head.sha).some((state) => state !== "success") ||
      (reviewDecision(repo, pull) ?? "APPROVED") !== "APPROVED" ||
      (rule("pull_request")?.required_review_thread_resolution &&
        threadsOf(repo, pull).some(({ id }) => !repo.resolved.has(id))) ||
      (rule("required_signatures") &&
        (await commitsOf(repo, pull)).some(({ commit }) => !commit.verification.verified)),
  );
}

/** Why the rules refuse a direct merge by this method. */
export function violationOf(repo, branch: string, method: string): string | null {
  if (ruleOf(repo, branch, "merge_queue")) return "Changes must be made through the merge queue";
  if (method === "merge" && ruleOf(repo, branch, "required_linear_history"))
    return "This branch must not contain merge commits.";
  const allowed = ruleOf(repo, branch, "pull_request")?.allowed_merge_methods;
  return allowed && !allowed.includes(method) ? `The method ${method} is not allowed.` : null;
}
