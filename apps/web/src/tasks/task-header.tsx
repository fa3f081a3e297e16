import { shownBranch } from "@lazy/core/forge/adoption";
import { ArrowRight, CornerLeftUp, GitBranch, GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { ProgressLine } from "@/clusters/progress-line";
import { Cost } from "@/turns/tokens";
import { ExternalLink } from "@/ui/external-link";
import { Link } from "@/ui/link";
import { AcceptOutcome } from "./accept-outcome";
import { useOpenTask } from "./open-task";
import { Status } from "./status";
import { useTaskActions } from "./task-actions";

export function TaskHeader(): ReactNode {
  const { task } = useOpenTask();
  const { buttons, outcomes } = useTaskActions();
  return (
    <div className="flex shrink-0 flex-col gap-3 px-4 pt-3 pb-1 md:px-6 md:pt-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 sm:grid sm:grid-cols-[minmax(0,1fr)_auto]">
        <h1
          title={task.goal}
          className="wrap-anywhere line-clamp-2 font-semibold text-base tracking-tight max-sm:w-full sm:text-lg"
        >
          {task.goal}
        </h1>
        <div className="flex gap-x-4 max-sm:flex-1 max-sm:flex-col sm:col-start-1 sm:items-center">
          <p role="status" aria-label="Status" className="flex font-medium">
            <Status task={task} />
          </p>
          {task.parent && (
            <Link
              href={taskPath(task.project, task.parent)}
              className="flex min-w-0 items-center gap-1.5 text-faint text-xs hover:text-ink max-sm:contain-inline-size"
            >
              <CornerLeftUp />
              <span className="truncate">Subtask of {task.parent}</span>
            </Link>
          )}
          {task.branch && (
            <p className="flex min-w-0 items-center gap-1.5 text-faint text-xs max-sm:hidden">
              <GitBranch />
              <code className="truncate">{shownBranch(task)}</code>
              <ArrowRight role="img" aria-label="into" className="size-3" />
              <code className="max-w-2/5 shrink-0 truncate">{task.target}</code>
            </p>
          )}
          {task.pull_request?.url && (
            <p className="flex shrink-0 items-center gap-1.5 text-faint text-xs max-sm:hidden">
              <GitPullRequest />
              <ExternalLink href={task.pull_request.url}>
                {task.pull_request.forge.mark}
                {task.pull_request.number}
              </ExternalLink>
            </p>
          )}
          {task.usage.requests > 0 && !task.scripted && (
            <p className="shrink-0 text-faint text-xs tabular-nums max-sm:hidden">
              <Cost usage={task.usage} />
            </p>
          )}
        </div>
        <div className="flex gap-2 sm:col-start-2 sm:row-start-1 sm:self-start">{buttons}</div>
      </div>
      {task.cluster_progress && <ProgressLine project={task.project} progress={task.cluster_progress} />}
      {outcomes}
      <AcceptOutcome />
    </div>
  );
}
