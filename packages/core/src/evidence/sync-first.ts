import { type CheckView, isFailing } from "./checks";

type Facts = { base: string | null; head: string | null; evidence: { check: CheckView | null } };

/** The task fails only with work that its branch lacks, so its agent could not see the failure yet. */
export function needsSyncFirst({ base, head, evidence: { check } }: Facts): boolean {
  return check?.blame?.kind === "together" && isFailing(check) && head === check.head && base !== check.onto;
}
