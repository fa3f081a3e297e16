import { MEND_THE_TARGET } from "@lazy/core/accept/check-reasons";
import { describeBlame } from "@lazy/core/evidence/blame";
import type { CheckView } from "@lazy/core/evidence/checks";
import { needsSyncFirst } from "@lazy/core/evidence/sync-first";
import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { useSync } from "@/tasks/use-sync";
import { Button } from "@/ui/button";
import { BlameLinks } from "./blame-links";

/** Why a failure is not the task's alone, and what to do first. */
export function BlameAdvice({ check: { blame, target, outdated_by } }: { check: CheckView }): ReactNode {
  const { task, refresh } = useOpenTask();
  const sync = useMutation({ mutationFn: useSync(), onSettled: refresh });
  if (!blame) return null;
  if (blame.kind === "target")
    return (
      <p className="mt-1 text-ink">
        {outdated_by === "target"
          ? `${target} failed the check by itself then, so no task is to blame. It has moved since: check or accept again.`
          : `${describeBlame(blame, target)} ${MEND_THE_TARGET}`}
      </p>
    );
  const syncsFirst = task.actions.includes("sync") && needsSyncFirst(task);
  return (
    <div className="mt-1 flex flex-col items-start gap-1.5">
      <p className="text-ink">
        <BlameLinks project={task.project} blame={blame} text={describeBlame(blame, target)} />
        {syncsFirst && " Sync it first, so that its agent sees the failure too. Then send it the output."}
      </p>
      {syncsFirst && (
        <Button tone="primary" icon={RefreshCw} busy={sync.isPending} onClick={() => sync.mutate()}>
          Sync first
        </Button>
      )}
      <Failure error={sync.error} />
    </div>
  );
}
