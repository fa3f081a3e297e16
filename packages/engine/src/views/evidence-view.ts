import type { Evidence } from "@lazy/core/evidence/views";
import type { Settings } from "@lazy/core/settings/schema";
import type { TaskSummary } from "@lazy/core/tasks/views";
import { evidenceFiles } from "../branches/evidence-files";
import { taskFlags } from "../branches/task-flags";
import { taskWalkthrough } from "../branches/task-walkthrough";
import type { Engine } from "../kernel/engine";
import type { Task } from "../kernel/task";
import { readCheckView } from "../runs/shown-checks";

export async function evidenceView(
  engine: Engine,
  task: Task,
  summary: TaskSummary,
  settings: Settings,
): Promise<Evidence> {
  return {
    check: summary.check && (await readCheckView(engine, task)),
    check_command: settings.automation.accept_check || null,
    flags: await taskFlags(engine, task, settings),
    files: await evidenceFiles(engine, task),
    walkthrough: (await taskWalkthrough(engine, task)).groups,
  };
}
