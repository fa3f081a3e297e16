"use client";

import { ListTree, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { LinkButton } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { useOpenTask } from "./open-task";
import { TaskList } from "./task-list";

export function SubtasksTab(): ReactNode {
  const { task } = useOpenTask();
  const add = task.actions.includes("edit") && (
    <LinkButton href={`/${task.project}/new?parent=${task.code}`} icon={Plus} hotkey="c">
      New subtask
    </LinkButton>
  );
  return (
    <div className="relative h-full overflow-y-auto">
      {task.children.length === 0 ? (
        <EmptyState icon={ListTree} title="No subtasks" action={add}>
          A subtask starts from this task's branch, and is accepted into it. The agent can make them too.
        </EmptyState>
      ) : (
        <>
          <TaskList project={task.project} tasks={task.children} under={task.code} />
          <div className="p-4">{add}</div>
        </>
      )}
    </div>
  );
}
