import type { Effort } from "../settings/agents";
import type { Settings } from "../settings/schema";

export function reviewEffort({ review }: Settings): Effort {
  return review.review_effort ?? "high";
}

/**
 * Undefined keeps the turn's own: another effort would make the provider read the whole conversation afresh, and
 * again in the next step. A `command` agent has no conversation.
 */
export function selfReviewEffort(settings: Settings, harness: string): Effort | undefined {
  return harness === "command" ? reviewEffort(settings) : settings.review.review_effort;
}
