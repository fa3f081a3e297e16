import type { TokenLimits } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import type { Lease } from "@lazy/core/runner/lease";
import type { TurnKind } from "@lazy/core/tasks/views";
import type { Project, Team } from "@lazy/db/client";

export type Credential = { kind: "token" | "session"; secret: string };

export type Person = {
  kind: "person";
  /** A call over MCP with a person's token counts as that person's builder. */
  actor: "human" | "builder";
  userId: string;
  email: string;
  name: string;
  /** False for the operator too, with a token that cannot manage the whole account. */
  isOperator: boolean;
  limits: TokenLimits;
  /** Lets a long stream check that the credential is still valid. Null for someone who acted on the forge. */
  credential: Credential | null;
  /** Digests of the request's idempotency key and of its input. */
  send?: { key: string; request: string };
};

/** Who a turn's work is attributed to. `userId` is null for the project's system identity. */
export type Owner = {
  userId: string | null;
  name: string;
  email: string;
  /** Those of the token by which they ask for the turn. */
  limits?: TokenLimits;
};

/** A task's agent, while its turn runs. */
export type TurnCaller = {
  kind: "turn";
  lease: Lease;
  /** `team/slug`. */
  project: string;
  /** The project and its team, as they were when the call came in. */
  scope: { team: Team; project: Project };
  task: { id: string; code: string; projectId: string; type: string };
  turn: { id: string; sequence: number; kind: TurnKind };
  /** The step under way. */
  step: string | null;
  owner: Owner;
  /** The same on each repeat of one tool call. */
  idempotencyKey?: string | undefined;
};

/** Anyone who can work on tasks. */
export type Steerer = Person | TurnCaller;

/** One of the install's workers, or else a person's connector. */
export type RunnerCaller = { kind: "runner"; connector: { id: string; userId: string } | null };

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
