import type { Lease } from "@lazy/core/runner/lease";
import type { Engine } from "../engine";
import { readHeld } from "./lease";

export async function readConversation(engine: Engine, lease: Lease): Promise<{ archive: string } | null> {
  const { task } = await readHeld(engine, lease);
  const conversation = await engine.db.conversation.findUnique({ where: { taskId: task.id } });
  return conversation?.archive ? { archive: Buffer.from(conversation.archive).toString("base64") } : null;
}
