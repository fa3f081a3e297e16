import type { TaskSummary } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { Link } from "@/ui/link";

type Props = {
  project: string;
  task: Pick<TaskSummary, "code" | "goal">;
  /** Begins the line: the task's number, or an icon. */
  mark: ReactNode;
  /** Ends the line. */
  aside: ReactNode;
  children?: ReactNode;
};

/** One task of several that are accepted together. */
export function QueueRow({ project, task: { code, goal }, mark, aside, children }: Props): ReactNode {
  return (
    <li aria-label={code} className="flex gap-2 px-3 py-2">
      <span className="flex h-5 w-5 shrink-0 items-center justify-center text-faint text-xs tabular-nums">
        {mark}
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex gap-x-4 gap-y-0.5 max-sm:flex-col sm:items-start">
          <p className="wrap-anywhere min-w-0 flex-1">
            <Link href={taskPath(project, code)} className="mr-1 font-medium hover:underline">
              {goal}
            </Link>{" "}
            <span className="inline-block text-faint text-xs">{code}</span>
          </p>
          <div className="flex min-h-5 shrink-0 flex-wrap items-center gap-x-3 text-soft text-xs">
            {aside}
          </div>
        </div>
        <div className="wrap-anywhere mt-1 flex flex-col gap-1 text-soft text-xs empty:hidden">
          {children}
        </div>
      </div>
    </li>
  );
}
