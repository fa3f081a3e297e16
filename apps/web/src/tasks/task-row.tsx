import type { TaskSummary } from "@lazy/core/tasks/views";
import { describeCost } from "@lazy/core/turns/usage";
import type { ReactNode } from "react";
import { LineCounts } from "@/changes/line-counts";
import { taskPath } from "@/client/use-place";
import { CheckMark, FlagMark } from "@/evidence/evidence-marks";
import { Badge } from "@/ui/badge";
import { Link } from "@/ui/link";
import { Ago } from "@/ui/time";
import { Status, tellsOfCheck } from "./status";

type Props = { project: string; task: TaskSummary; namesParent: boolean };

export function TaskRow({ project, task, namesParent }: Props): ReactNode {
  return (
    <Link
      href={taskPath(project, task.code)}
      className="flex min-w-0 flex-1 scroll-my-14 items-center gap-x-4 gap-y-0.5 py-2.25 pr-4 pl-1 -outline-offset-2 max-lg:flex-wrap"
    >
      <span className="flex min-w-0 basis-full items-center gap-2.5 lg:flex-1">
        {namesParent && task.parent && (
          <span className="-mr-1 max-w-32 shrink-0 truncate text-faint">{task.parent} /</span>
        )}
        <span title={task.goal} className="truncate font-medium">
          {task.goal}
        </span>
        {task.type !== "task" && <Badge>{task.type}</Badge>}
        {task.tags.slice(0, 2).map((tag) => (
          <span key={tag} className="max-w-28 shrink-2 truncate text-faint text-xs max-sm:hidden">
            #{tag}
          </span>
        ))}
        {task.progress && (
          <span className="min-w-0 flex-1 truncate text-faint text-xs max-sm:hidden">{task.progress}</span>
        )}
      </span>
      <span className="flex gap-3 empty:hidden max-lg:order-1 max-lg:basis-full">
        <FlagMark flags={task.flags} />
        {!tellsOfCheck(task) && <CheckMark check={task.check} />}
      </span>
      <span className="flex text-soft lg:w-40">
        <Status task={task} />
      </span>
      <span className="w-20 truncate text-faint text-xs max-xl:hidden">{task.agent}</span>
      <span className="flex-1 lg:w-20 lg:flex-none lg:text-right">
        {task.diff_stat.files > 0 && <LineCounts {...task.diff_stat} />}
      </span>
      <span className="w-11 text-right text-faint text-xs tabular-nums max-sm:hidden">
        {task.cost_usd !== null && describeCost(task)}
      </span>
      <span className="min-w-14 text-right text-faint text-xs">
        <Ago at={task.updated_at} />
      </span>
    </Link>
  );
}
