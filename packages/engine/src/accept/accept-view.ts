import type { Reason } from "@lazy/core/errors";
import type { AcceptView } from "@lazy/core/tasks/views";
import type { Accept } from "@lazy/db/client";

export function acceptView({ id, state, target, commit, reasons }: Accept): AcceptView {
  return { id, state, target, commit: state === "landed" ? commit : null, reasons: reasons as Reason[] };
}
