import type { Reason } from "@lazy/core/errors";
import type { AcceptView } from "@lazy/core/tasks/views";
import type { Accept, Prisma } from "@lazy/db/client";

export const WITH_LIVE_CHECKS = {
  checks: { where: { endedAt: null }, select: { id: true } },
} satisfies Prisma.AcceptInclude;

export function acceptView({
  id,
  state,
  target,
  commit,
  reasons,
  warnings,
  overrides,
  checks = [],
}: Accept & { checks?: unknown[] }): AcceptView {
  return {
    id,
    state,
    target,
    commit: state === "landed" ? commit : null,
    reasons: reasons as Reason[],
    warnings: warnings as Reason[],
    checking: checks.length > 0,
    overrode: overrides,
  };
}
