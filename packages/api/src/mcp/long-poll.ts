import { LIMITS } from "@lazy/core/limits";
import { once } from "@lazy/engine/kernel/access/act";
import { assertStillValid } from "@lazy/engine/kernel/access/resolve-caller";
import { type Awaited, markWaiting } from "@lazy/engine/runs/mark-waiting";
import { firstPages } from "./pages";
import type { Call, Json } from "./tool";

/** Agent CLIs abandon a call after five minutes, and a builder has no gateway to repeat it. */
const BUILDER_WAIT_MS = 240_000;

/** Without `awaited`, the call waits on the task that `begin` returned. */
type Poll = { isOver: boolean; answer: Json; awaited?: Awaited };

/**
 * Runs `begin` once, then polls until the wait is over. An agent's first call returns at once, so that its
 * runner can free the slot. The gateway then repeats the call, and each repeat is a long poll.
 */
export async function longPoll<Begun extends { task_id: string }>(
  { engine, caller, hungUp }: Call,
  begin: () => Promise<Begun>,
  poll: (begun: Begun, ms: number) => Promise<Poll>,
): Promise<Json | null> {
  const { receipt, isRepeat } = await once(engine, caller, begin);
  const paged = (answer: Json) => firstPages(answer, () => "lazy_show has the rest.");
  if (caller.kind === "turn") {
    let waitsOn: Awaited | null = null;
    try {
      const { isOver, answer, awaited } = await poll(receipt, isRepeat ? LIMITS.longestWaitMs : 0);
      if (!isOver) waitsOn = awaited ?? { id: receipt.task_id };
      return isOver ? paged(answer) : null;
    } finally {
      await markWaiting(engine, caller, waitsOn);
    }
  }
  const deadline = performance.now() + BUILDER_WAIT_MS;
  for (;;) {
    const { isOver, answer } = await poll(receipt, LIMITS.longestWaitMs);
    await assertStillValid(engine, caller);
    if (isOver || hungUp.aborted || performance.now() > deadline) return paged(answer);
  }
}
