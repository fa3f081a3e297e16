import { LazyError } from "@lazy/core/errors";
import type { Lease } from "@lazy/core/runner/protocol";

export type Credential = { kind: "token" | "session"; secret: string };

export type Person = {
  kind: "person";
  userId: string;
  email: string;
  name: string;
  isOperator: boolean;
  /** So that a long stream can check again that it still holds. */
  credential: Credential;
};

/** A task's agent, while its turn runs. */
export type TurnCaller = {
  kind: "turn";
  lease: Lease;
  /** The same on each repeat of one tool call. */
  idempotencyKey?: string | undefined;
};

export type RunnerCaller = { kind: "runner" };

/** Who is asking. It comes from the credential, never from a field of the request. */
export type Caller = Person | TurnCaller | RunnerCaller;

const NAMES: Record<Caller["kind"], string> = {
  person: "a person",
  turn: "a task's agent",
  runner: "a runner",
};

export function requireCaller<Kind extends Caller["kind"]>(
  caller: Caller | null,
  ...kinds: Kind[]
): Extract<Caller, { kind: Kind }> {
  if (!caller) {
    throw new LazyError(
      "unauthenticated",
      "You are not signed in, or your token is no longer valid. Sign in, or create a token on your account page.",
    );
  }
  if (!kinds.some((kind) => kind === caller.kind)) {
    throw new LazyError("forbidden", `Only ${kinds.map((kind) => NAMES[kind]).join(" or ")} may do this.`);
  }
  return caller as Extract<Caller, { kind: Kind }>;
}
