import type { TaskSummary } from "@lazy/core/tasks/views";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { useKey } from "@/ui/keys";
import { Paged } from "@/ui/paged";
import { toggled } from "@/ui/toggled";
import { useListKeys } from "@/ui/use-list-keys";
import { BulkBar } from "./bulk-bar";
import { TaskRow } from "./task-row";
import { TaskTick } from "./task-tick";
import { treeRows } from "./task-tree";
import { useSelection } from "./use-selection";

const INDENT_PX = 18;

/** `under` is the task whose subtasks these are. */
type Props = { project: string; under?: string; tasks: TaskSummary[] };

export function TaskList({ project, under, tasks }: Props): ReactNode {
  const list = useListKeys<HTMLDivElement>();
  const mayAct = useQuery(useTRPC().projects.get.queryOptions({ project })).data?.can_steer;
  const [folded, setFolded] = useState(new Set<string>());
  const selection = useSelection(tasks);
  const tickFocused = () => list.current?.querySelector<HTMLElement>("li:focus-within input")?.click();
  useKey("t", tickFocused, mayAct ? "Select the task" : undefined);

  return (
    <div ref={list}>
      {[...treeRows(tasks, folded)].map(
        ([group, rows]) =>
          rows.length > 0 && (
            <section key={group} aria-label={group}>
              <h2 className="sticky top-0 z-10 border-b bg-inset px-4 py-1.5 font-medium text-xs">
                {group}{" "}
                <span className="ml-1 font-normal text-faint">
                  {rows.filter(({ depth }) => !depth).length}
                </span>
              </h2>
              <Paged rows={rows}>
                {({ task, depth, children }) => (
                  <li
                    key={task.id}
                    className="flex items-start border-b pl-2 hover:bg-inset has-checked:bg-accent/8"
                  >
                    {mayAct && <TaskTick task={task} selection={selection} />}
                    <span
                      className="flex h-9.5 w-6 shrink-0 items-center"
                      style={{ marginLeft: INDENT_PX * Math.min(depth, 4) }}
                    >
                      {children > 0 && (
                        <button
                          type="button"
                          aria-label={`Subtasks of ${task.code}`}
                          aria-expanded={!folded.has(task.id)}
                          className="group grid size-6 place-items-center rounded-sm text-faint hover:bg-hover"
                          onClick={() => setFolded(toggled(folded, task.id))}
                        >
                          <ChevronRight className="transition-transform group-aria-expanded:rotate-90" />
                        </button>
                      )}
                    </span>
                    <TaskRow project={project} task={task} namesParent={depth === 0 && !under} />
                  </li>
                )}
              </Paged>
            </section>
          ),
      )}
      <BulkBar project={project} tasks={selection.tasks} keepOnly={selection.keepOnly} />
    </div>
  );
}
