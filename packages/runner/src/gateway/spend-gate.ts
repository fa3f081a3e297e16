import type { Lease } from "@lazy/core/runner/lease";
import type { Grant, Outcome, RunnerServer, SpendAnswer } from "@lazy/core/runner/protocol";
import { drawnOnGrant } from "@lazy/core/turns/spend-limits";
import { type ModelUsage, usageSince } from "@lazy/core/turns/usage";
import { createMutex } from "../mutex";
import { pause, type Repeat } from "../repeat";
import type { Meter } from "./meter";

const WAIT_MS = 500;
/** A grant is renewed once this much of its time or money has gone. */
const RENEW_AT = 0.5;

export type SpendGate = {
  /** Asks for a grant in the background, so that the agent's first request need not wait. */
  prepare(): void;
  /** Why a request for this model may not go out, if it may not. */
  before(model: string, hungUp: AbortSignal): Promise<Outcome | null>;
  /** A reply has ended. */
  after(): Promise<void>;
};

/**
 * The server keeps the sums, because a limit spans turns on many runners. Far from a limit it gives a grant, under
 * which requests ask nobody. With none, requests wait while the server is away.
 */
export function createSpendGate(
  { server, repeat }: { server: Pick<RunnerServer, "spend">; repeat: Repeat },
  lease: Lease,
  meter: Pick<Meter, "total">,
): SpendGate {
  /** Calls run one at a time, since each replaces the grant of the one before. */
  const mutex = createMutex();
  let held: { grant: Grant; askedAt: number; reported: ModelUsage[] } | null = null;

  /** How much of the grant is used, from 0 to 1 or more. By the wall clock: the monotonic one stops in a laptop's sleep. */
  function partUsed(): number {
    if (!held) return 1;
    const { grant, askedAt, reported } = held;
    const usd = drawnOnGrant(grant, usageSince(reported, meter.total()));
    return Math.max(usd / grant.usd, Math.abs(Date.now() - askedAt) / grant.ms);
  }

  /** Makes no call, and returns null, if less than `usedBelow` of the grant is used by the time its turn comes. */
  function ask(model: string | null, usedBelow: number): Promise<SpendAnswer | null> {
    return mutex("spend", async () => {
      if (partUsed() < usedBelow) return null;
      // The server may take the old grant back even if its answer is lost.
      held = null;
      const [askedAt, reported] = [Date.now(), meter.total()];
      const answer = await server.spend({ lease, usage: reported, model });
      held = answer.grant && { grant: answer.grant, askedAt, reported };
      return answer;
    });
  }

  // If this fails, the next heartbeat carries the same totals, and the next request asks.
  const report = () => ask(null, RENEW_AT).catch(() => {});

  return {
    prepare: () => void report(),
    async before(model, hungUp) {
      for (;;) {
        const answer = await repeat(() => ask(model, 1), hungUp);
        if (!answer?.must_wait) return answer?.halt ?? null;
        await pause(WAIT_MS, hungUp);
        hungUp.throwIfAborted();
      }
    },
    async after() {
      // Near a limit, other turns must learn of this reply before the agent acts on it.
      if (held) void report();
      else await report();
    },
  };
}
