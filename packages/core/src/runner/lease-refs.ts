import { type Lease, leaseSchema } from "./lease";

/** A runner's git requests carry its bearer token, and its lease in this header. */
export const LEASE_HEADER = "Lazy-Lease";

/** The push of a person who is pairing names the task in this header, and goes to `pairingRef`. */
export const PAIRING_HEADER = "Lazy-Pairing";

export function pairingRef(taskId: string): string {
  return `refs/lazy/tasks/${taskId}/paired`;
}

export function formatLease(lease: Lease): string {
  return `${lease.run_id}.${lease.attempt}`;
}

export function parseLease(text: string): Lease | null {
  const [run_id, attempt] = text.split(".");
  return leaseSchema.safeParse({ run_id, attempt: Number(attempt) }).data ?? null;
}

export function runRefPrefix(runId: string): string {
  return `refs/lazy/runs/${runId}/`;
}

/** The only refs that a runner may push to. It may force them, also after its lease is lost. */
export function leaseRefs(lease: Lease): { head: string; loose: string } {
  const prefix = `${runRefPrefix(lease.run_id)}${lease.attempt}`;
  return { head: `${prefix}/head`, loose: `${prefix}/loose` };
}
