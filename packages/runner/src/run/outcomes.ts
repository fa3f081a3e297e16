import { messageOf } from "@lazy/core/errors";
import type { FailureCause, Outcome } from "@lazy/core/runner/protocol";
import { SandboxUnavailable } from "@lazy/sandbox/sandbox";

/** A failure that trying again would not cure. */
export class Failure extends Error {
  readonly outcome: Outcome;

  constructor(cause: FailureCause, detail: string) {
    super(detail);
    this.outcome = { kind: "failed", cause, detail };
  }
}

export function isNoSandbox(error: unknown): boolean {
  return error instanceof SandboxUnavailable;
}

export function outcomeOf(error: unknown, doing: string): Outcome {
  if (error instanceof Failure) return error.outcome;
  if (isNoSandbox(error)) return { kind: "failed", cause: "no_sandbox", detail: messageOf(error) };
  return { kind: "crashed", detail: `${doing} ${messageOf(error)}` };
}
