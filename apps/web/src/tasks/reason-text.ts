import type { Reason } from "@lazy/core/errors";

/** A failed check's reason ends in its output, which the overview shows as a log. */
export function reasonText({ code, message }: Reason): string {
  return code === "check_failed" ? (message.split("\n", 1)[0] ?? "") : message;
}
