import type { Evidence } from "@lazy/core/evidence/views";
import { evidenceFiles } from "../branches/evidence-files";
import type { Engine } from "../kernel/engine";
import type { Task } from "../kernel/task";

export async function evidenceView(engine: Engine, task: Task): Promise<Evidence> {
  return { files: await evidenceFiles(engine, task) };
}
