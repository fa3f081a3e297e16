import type { Append } from "@lazy/core/runner/protocol";
import type { Engine } from "../engine";
import { addToTranscript } from "../turns/transcript";
import { underLease } from "./lease";

export function appendEvents(engine: Engine, { lease, from, events }: Append): Promise<void> {
  return underLease(engine, lease, async (change, { run }) => {
    const unseen = events.slice(Math.max(0, run.eventsReceived - from));
    if (!unseen.length) return;
    const turn = await change.tx.turn.update({
      where: { id: run.turnId },
      data: { run: { update: { eventsReceived: from + events.length } } },
      select: { taskId: true, sequence: true },
    });
    await addToTranscript(change, turn, unseen);
  });
}
