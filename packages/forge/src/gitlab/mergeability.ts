import type { Mergeability, Requirement } from "@lazy/core/forge/facts";
import { isGate, type Status, stateOf } from "./pipelines";
import type { MergeRequest } from "./shapes";

// `jobs` are those of the merge request's current pipeline.

/** By `detailed_merge_status`. Each other value, and GitLab keeps adding some, is a rule that blocks the merge. */
const MERGEABILITY = new Map<string, Mergeability>([
  ["mergeable", "ready"],
  ["unchecked", "unknown"],
  ["checking", "unknown"],
  ["preparing", "unknown"],
  ["approvals_syncing", "unknown"],
  ["not_open", "unknown"],
  ["conflict", "conflict"],
  ["draft_status", "draft"],
  ["need_rebase", "behind"],
  ["discussions_not_resolved", "unresolved"],
]);

const FOR_CI = ["ci_must_pass", "ci_still_running"];

const isInTheWay = (job: Status): boolean =>
  stateOf(job) !== "passed" && !(stateOf(job) === "skipped" && job.allow_failure);

export function mergeabilityOf(request: MergeRequest, jobs: Status[]): Mergeability {
  const { detailed_merge_status: status } = request;
  const known = MERGEABILITY.get(status);
  // The status names only the first thing in the way.
  if (known !== "unknown" && request.has_conflicts && status !== "commits_status") return "conflict";
  // A pipeline's result follows its last job's only after a while, and that job is often Lazy's status.
  const isCatchingUp =
    FOR_CI.includes(status) && jobs.some((job) => stateOf(job) === "passed") && !jobs.some(isInTheWay);
  return known ?? (isCatchingUp ? "unknown" : "blocked");
}

export function unmetBy({ detailed_merge_status: status }: MergeRequest, jobs: Status[]): Requirement[] {
  if (status === "not_approved") return [{ kind: "review" }];
  if (status === "requested_changes") return [{ kind: "changes" }];
  if (!FOR_CI.includes(status)) return [];
  const others = jobs.filter((job) => !isGate(job));
  // A job is skipped because an earlier one has failed.
  const named = others.filter((job) => isInTheWay(job) && job.status !== "skipped").map(({ name }) => name);
  return (others.length ? named : ["pipeline"]).map((name) => ({ kind: "check", name }));
}
