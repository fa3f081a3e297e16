import type { TaskSummary } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import type { TaskSelection } from "./use-selection";

export function TaskTick({ task, selection }: { task: TaskSummary; selection: TaskSelection }): ReactNode {
  return (
    <label className="grid h-9.5 w-7 shrink-0 place-items-center">
      <input
        type="checkbox"
        aria-label={`Select ${task.code}`}
        className="size-3.5 accent-accent-fill opacity-50 checked:opacity-100 hover:opacity-100 focus-visible:opacity-100"
        checked={selection.has(task.id)}
        onChange={() => selection.toggle(task.id)}
      />
    </label>
  );
}
