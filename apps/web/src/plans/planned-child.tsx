import type { TaskSummary } from "@lazy/core/tasks/views";
import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, Pencil, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { EditDialog } from "@/tasks/edit-dialog";
import { OpenTaskContext, useOpenTask } from "@/tasks/open-task";
import { Status } from "@/tasks/status";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { Markdown } from "@/ui/markdown";

export function PlannedChild({ child }: { child: TaskSummary }): ReactNode {
  const parent = useOpenTask();
  const { tasks } = useTRPC();
  const [isUnfolded, setUnfolded] = useState(false);
  const [isEditing, setEditing] = useState(false);
  const which = { project: parent.task.project, task: child.id };
  const isWanted = isUnfolded || isEditing;
  const { data: whole, error, refetch } = useQuery(tasks.show.queryOptions(which, { enabled: isWanted }));
  // The live parent tells when someone else has changed the child.
  const isBehind = isWanted && whole !== undefined && whole.updated_at < child.updated_at;
  useEffect(() => void (isBehind && refetch()), [isBehind, refetch]);
  const remove = useMutation(tasks.close.mutationOptions({ onSettled: parent.refresh }));
  const restore = useMutation(tasks.reopen.mutationOptions({ onSettled: parent.refresh }));

  const path = taskPath(which.project, child.code);
  const isRemoved = child.status === "abandoned";
  const mayChange = parent.task.actions.includes("edit");
  return (
    <li className="flex flex-col">
      <div className="flex items-start gap-1 py-1 pr-1 pl-2">
        <button
          type="button"
          aria-expanded={isUnfolded}
          className="flex min-w-0 flex-1 gap-2 py-1 text-left pointer-coarse:py-2"
          onClick={() => setUnfolded(!isUnfolded)}
        >
          <ChevronRight
            className={clsx("mt-1 size-3 text-faint transition-transform", isUnfolded && "rotate-90")}
          />
          <span className={clsx("wrap-anywhere", isRemoved && "text-faint line-through")}>{child.goal}</span>
        </button>
        {child.status !== "backlog" && !isRemoved && (
          <span className="flex px-2 py-1 text-soft">
            <Status task={child} />
          </span>
        )}
        {mayChange && isRemoved && (
          <Button
            tone="quiet"
            aria-label={`Put back ${child.goal}`}
            busy={restore.isPending}
            onClick={() => restore.mutate(which)}
          >
            Put back
          </Button>
        )}
        {mayChange && child.status === "backlog" && (
          <>
            <Button
              tone="quiet"
              icon={Pencil}
              aria-label={`Edit ${child.goal}`}
              title="Edit"
              onClick={() => setEditing(true)}
            />
            <Button
              tone="quiet"
              icon={X}
              aria-label={`Remove ${child.goal}`}
              title="Remove from the plan"
              busy={remove.isPending}
              onClick={() => remove.mutate({ ...which, reason: "Removed from the plan." })}
            />
          </>
        )}
      </div>
      <div className="flex flex-col gap-2 pr-3 pb-3 pl-7 empty:hidden">
        <Failure error={(isWanted && error) || (isRemoved ? restore.error : remove.error)} />
        {isUnfolded && whole && (
          <>
            {whole.prompt ? (
              <Markdown text={whole.prompt} />
            ) : (
              <p className="text-soft">No prompt. Its agent works from the goal alone.</p>
            )}
            <Link href={path} className="self-start text-faint text-xs hover:text-ink">
              Open {child.code}
            </Link>
          </>
        )}
      </div>
      {isEditing && whole && (
        <OpenTaskContext
          value={{
            ...parent,
            task: whole,
            which,
            path,
            refresh: () => Promise.all([refetch(), parent.refresh()]),
          }}
        >
          <EditDialog onClose={() => setEditing(false)} />
        </OpenTaskContext>
      )}
    </li>
  );
}
