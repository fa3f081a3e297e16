import { GATE_NAME, type Hint } from "@lazy/core/forge/facts";
import type { z } from "zod";

// What is the same in every forge's webhooks.

export type Pointer = Pick<Hint, "about" | "comment">;

const nothing = (reason: string): Pointer => ({ about: { nothing: reason }, comment: null });

export const WEBHOOK_WORKS = nothing("The webhook works.");

/** A repository's webhook may send a form in place of JSON. */
export function jsonIn(body: string): string {
  return body.startsWith("payload=") ? (new URLSearchParams(body).get("payload") ?? "") : body;
}

export function payloadOf(body: string): unknown {
  try {
    return JSON.parse(jsonIn(body));
  } catch {
    return null;
  }
}

/** `shapes` has the events that Lazy uses, by name. */
export function readPointer(
  shapes: Record<string, z.ZodType<Pointer>>,
  event: string,
  payload: unknown,
): Pointer {
  if (!Object.hasOwn(shapes, event)) return nothing("Lazy has no use for this event.");
  return shapes[event]?.safeParse(payload).data ?? nothing("Lazy cannot read its payload.");
}

export function statusPointer(commit: string, name: string): Pointer {
  return name === GATE_NAME ? nothing("It is Lazy's own status.") : { about: { commit }, comment: null };
}
