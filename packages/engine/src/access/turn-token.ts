import { formatLease, parseLease } from "@lazy/core/runner/lease-refs";
import type { Lease } from "@lazy/core/runner/protocol";
import type { Engine } from "../engine";
import { isSameSecret } from "../secrets";

/** Derived, not stored: a repeated claim gets the same token, and it dies with its lease. */
export function turnToken(engine: Engine, lease: Lease): string {
  return `turn:${formatLease(lease)}:${engine.secrets.derive(`turn ${formatLease(lease)}`)}`;
}

export function leaseOfTurnToken(engine: Engine, token: string): Lease | null {
  const lease = parseLease(token.split(":")[1] ?? "");
  return lease && isSameSecret(token, turnToken(engine, lease)) ? lease : null;
}
