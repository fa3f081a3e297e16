import { isParked } from "@lazy/core/tasks/statuses";
import type { TaskStatus, TaskSummary } from "@lazy/core/tasks/views";
import Link from "next/link";
import { type ReactNode, useRef, useState } from "react";
import { LineCounts } from "@/changes/line-counts";
import { taskPath } from "@/client/use-place";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { useKey } from "@/ui/keys";
import { Ago } from "@/ui/time";
import { Status } from "./status";

const PAGE = 100;

const GROUP_OF: Record<TaskStatus, string> = {
  blocked: "Needs you",
  conflict: "Needs you",
  submitted: "Needs you",
  working: "In progress",
  interrupted: "In progress",
  merging: "In progress",
  backlog: "Backlog",
  complete: "Finished",
  abandoned: "Finished",
};

/** `under` is the task whose subtasks these are. */
type Place = { project: string; under?: string };

function groupOf({ status, retry_at, driven }: TaskSummary): string {
  const needsSomeone = isParked(status) || status === "interrupted";
  if (!needsSomeone) return GROUP_OF[status];
  return GROUP_OF[retry_at || driven ? "working" : "blocked"];
}

function Row({ project, under, task }: Place & { task: TaskSummary }) {
  return (
    <Link
      href={taskPath(project, task.code)}
      prefetch={false}
      className="flex scroll-mt-8 items-center gap-x-4 gap-y-0.5 border-b px-4 py-2.25 -outline-offset-2 hover:bg-inset max-lg:flex-wrap"
    >
      <span className="flex min-w-0 basis-full items-center gap-2.5 lg:flex-1">
        {task.parent && !under && (
          <span className="-mr-1 max-w-32 shrink-0 truncate text-faint">{task.parent} /</span>
        )}
        <span className="truncate font-medium">{task.goal}</span>
        {task.type !== "task" && <Badge>{task.type}</Badge>}
        {task.tags.slice(0, 2).map((tag) => (
          <span key={tag} className="max-w-28 shrink-2 truncate text-faint text-xs max-sm:hidden">
            #{tag}
          </span>
        ))}
        <code className="max-w-56 shrink-9 truncate text-faint text-xs max-xl:hidden">{task.code}</code>
      </span>
      <span className="text-soft lg:-order-1 lg:w-40">
        <span className="flex">
          <Status task={task} />
        </span>
      </span>
      <span className="w-24 truncate text-right text-faint text-xs max-lg:hidden">{task.agent}</span>
      <span className="flex-1 lg:w-20 lg:flex-none lg:text-right">
        {task.diff_stat.files > 0 && <LineCounts {...task.diff_stat} />}
      </span>
      <span className="min-w-14 text-right text-faint text-xs">
        <Ago at={task.updated_at} />
      </span>
    </Link>
  );
}

function Group({ name, tasks, ...place }: Place & { name: string; tasks: TaskSummary[] }) {
  const [shown, setShown] = useState(PAGE);
  if (tasks.length === 0) return null;
  return (
    <section aria-label={name}>
      <h2 className="sticky top-0 z-10 border-b bg-inset px-4 py-1.5 font-medium text-xs">
        {name} <span className="ml-1 font-normal text-faint">{tasks.length}</span>
      </h2>
      <ul>
        {tasks.slice(0, shown).map((task) => (
          <li key={task.id}>
            <Row {...place} task={task} />
          </li>
        ))}
      </ul>
      {tasks.length > shown && (
        <Button tone="quiet" className="m-2" onClick={() => setShown(shown + PAGE)}>
          Show more
        </Button>
      )}
    </section>
  );
}

export function TaskList({ tasks, ...place }: Place & { tasks: TaskSummary[] }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const move = (step: number) => {
    const rows = [...(list.current?.querySelectorAll("a") ?? [])];
    rows[Math.max(0, rows.findIndex((row) => row.matches(":focus")) + step)]?.focus();
  };
  useKey("j", () => move(1));
  useKey("k", () => move(-1));
  return (
    <div ref={list}>
      {[...new Set(Object.values(GROUP_OF))].map((name) => (
        <Group key={name} name={name} {...place} tasks={tasks.filter((task) => groupOf(task) === name)} />
      ))}
    </div>
  );
}
