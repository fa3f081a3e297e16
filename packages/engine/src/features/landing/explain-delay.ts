import type { Reason } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";

/** Shows why these accepts are still landing. */
export async function explainDelay(
  engine: Engine,
  accepts: Accept[],
  ...reasons: Reason[]
): Promise<"later"> {
  await engine.db.accept.updateMany({
    where: { id: { in: accepts.map(({ id }) => id) }, state: "landing" },
    data: { reasons },
  });
  engine.signals.publish(accepts.map(({ taskId }) => topics.task(taskId)));
  return "later";
}
