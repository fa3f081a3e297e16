"use client";

import { ListTree, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { LinkButton } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { Link } from "@/ui/link";
import { useOpenTask } from "./open-task";
import { Status } from "./status";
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
      {task.children.length + task.left_unfinished.length === 0 ? (
        <EmptyState icon={ListTree} title="No subtasks" action={add}>
          A subtask starts from this task's branch, and is accepted into it. The agent can make them too.
        </EmptyState>
      ) : (
        <>
          <TaskList project={task.project} tasks={task.children} under={task.code} />
          {task.left_unfinished.length > 0 && (
            <>
              <h2 className="border-b px-4 pt-5 pb-2 font-medium">Left unfinished, and moved up</h2>
              <ul>
                {task.left_unfinished.map((left) => (
                  <li key={left.id}>
                    <Link
                      href={taskPath(task.project, left.code)}
                      className="flex items-center gap-3 border-b px-4 py-2 -outline-offset-2 hover:bg-inset"
                    >
                      <span className="min-w-0 truncate">{left.goal}</span>
                      <span className="ml-auto flex text-soft">
                        <Status task={left} />
                      </span>
                    </Link>
                  </li>
                ))}
              </ul>
            </>
          )}
          <div className="p-4">{add}</div>
        </>
      )}
    </div>
  );
}
