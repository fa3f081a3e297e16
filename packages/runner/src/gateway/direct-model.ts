import type { Outcome } from "@lazy/core/runner/protocol";
import { lastingFailure } from "./model-failures";
import type { Refusal } from "./model-refusal";
import type { ModelRouteOptions } from "./model-route";

const SIGNED_OUT: Outcome = {
  kind: "failed",
  cause: "no_own_key",
  detail:
    "The agent's own login is missing, or its provider refused it. Sign in again where `lazy connect` runs.",
};

/** An agent with a login reaches its provider by itself. What the gateway would have seen is read from the agent. */
export type DirectModel = {
  /** Halts the turn if a spend limit is reached. */
  admit(model: string): Promise<void>;
  /** Counts a reply's tokens so far, which are in the provider's own form. */
  count(reply: { id: string; model: string; usage: unknown }): void;
  refuse(refusal: Omit<Refusal, "headers">): void;
};

export function directModel({ meter, gate, onFailure }: ModelRouteOptions, over: AbortSignal): DirectModel {
  const replies = new Map<string, (json: string) => void>();
  let asking: Promise<void> | null = null;
  let askAgainFor: string | null = null;

  async function admit(model: string): Promise<void> {
    // The next reply asks again, and a lost lease shows in the heartbeat.
    const halt = await gate.before(model, over).catch(() => null);
    if (halt) onFailure(halt);
  }

  function admitSoon(model: string | null): void {
    askAgainFor = asking && model;
    if (!asking && model)
      asking = admit(model).finally(() => {
        asking = null;
        admitSoon(askAgainFor);
      });
  }

  return {
    admit,
    count({ id, model, usage }) {
      const read = replies.get(id) ?? meter.reported();
      replies.set(id, read);
      read(JSON.stringify({ model, usage }));
      admitSoon(model);
    },
    refuse(refusal) {
      const failure = lastingFailure({ ...refusal, headers: {} }, replies.size > 0);
      if (failure) onFailure(failure.kind === "failed" && failure.cause === "bad_key" ? SIGNED_OUT : failure);
    },
  };
}
