import type { TaskSummary } from "@lazy/core/tasks/views";
import { useState } from "react";
import { toggled } from "@/ui/toggled";

export type TaskSelection = {
  /** In the order that they were ticked. */
  tasks: TaskSummary[];
  has(id: string): boolean;
  toggle(id: string): void;
  keepOnly(ids: string[]): void;
};

/** The ticked tasks of a list. One that leaves the list is no longer selected. */
export function useSelection(listed: TaskSummary[]): TaskSelection {
  const [ticked, setTicked] = useState(new Set<string>());
  const byId = new Map(listed.map((task) => [task.id, task]));
  return {
    tasks: [...ticked].flatMap((id) => byId.get(id) ?? []),
    has: (id) => ticked.has(id),
    toggle: (id) => setTicked(toggled(ticked, id)),
    keepOnly: (ids) => setTicked(new Set(ids)),
  };
}
