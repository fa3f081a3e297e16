import { useMutation } from "@tanstack/react-query";
import { ArrowRight, CircleStop, GitBranch, GitMerge, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { AcceptDialog } from "./accept-dialog";
import { AcceptOutcome } from "./accept-outcome";
import { CloseDialog } from "./close-dialog";
import { useOpenTask } from "./open-task";
import { Status } from "./status";
import { useStart } from "./use-start";

export function TaskHeader(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const [dialog, setDialog] = useState<"accept" | "close" | null>(null);
  const { start, starting, refusal } = useStart();
  const stop = useMutation(useTRPC().tasks.stop.mutationOptions({ onSettled: refresh }));
  const allowed = new Set(task.actions);

  return (
    <div className="flex shrink-0 flex-col gap-3 px-4 pt-3 pb-1 md:px-6 md:pt-4">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1">
        <h1
          title={task.goal}
          className="wrap-anywhere line-clamp-2 font-semibold text-base tracking-tight max-sm:col-span-2 sm:text-lg"
        >
          {task.goal}
        </h1>
        <div className="flex gap-x-4 max-sm:flex-col sm:col-start-1 sm:items-center">
          <p role="status" aria-label="Status" className="flex font-medium">
            <Status task={task} />
          </p>
          {task.branch && (
            <p className="flex min-w-0 items-center gap-1.5 text-faint text-xs">
              <GitBranch />
              <code className="truncate">{task.branch}</code>
              <ArrowRight role="img" aria-label="into" className="size-3" />
              <code className="max-w-2/5 shrink-0 truncate">{task.target}</code>
            </p>
          )}
        </div>
        <div className="flex gap-2 sm:col-start-2 sm:row-start-1 sm:self-start">
          {allowed.has("close") && (
            <Button hotkey="x" onClick={() => setDialog("close")}>
              Close
            </Button>
          )}
          {allowed.has("stop") && (
            <Button
              icon={CircleStop}
              hotkey="shift+s"
              busy={stop.isPending}
              onClick={() => stop.mutate(which)}
            >
              Stop
            </Button>
          )}
          {allowed.has("start") && (
            <Button tone="primary" icon={Play} hotkey="s" busy={starting} onClick={start}>
              Start
            </Button>
          )}
          {allowed.has("accept") && (
            <Button
              tone={task.accept_blockers.length ? "plain" : "primary"}
              icon={GitMerge}
              hotkey="a"
              onClick={() => setDialog("accept")}
            >
              Accept
            </Button>
          )}
        </div>
      </div>
      <Failure title="The task is saved, but did not start" error={refusal} />
      {allowed.has("stop") && <Failure error={stop.error} />}
      <AcceptOutcome />
      {dialog === "accept" && <AcceptDialog onClose={() => setDialog(null)} />}
      {dialog === "close" && <CloseDialog onClose={() => setDialog(null)} />}
    </div>
  );
}
