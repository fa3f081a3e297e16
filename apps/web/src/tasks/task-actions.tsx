import { needsSyncFirst } from "@lazy/core/evidence/sync-first";
import { isFailure, isParked, isRunning } from "@lazy/core/tasks/statuses";
import { useMutation } from "@tanstack/react-query";
import {
  CircleStop,
  ClipboardList,
  GitMerge,
  GitPullRequest,
  Play,
  RefreshCw,
  RotateCcw,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useApprovePlan } from "@/plans/use-approve-plan";
import { PreviewButton } from "@/previews/preview-buttons";
import { Failure } from "@/shell/failure";
import { type Action, ActionMenu } from "@/ui/action-menu";
import { Button } from "@/ui/button";
import { AcceptDialog } from "./accept-dialog";
import { CloseDialog } from "./close-dialog";
import { EditDialog } from "./edit-dialog";
import { MoveDialog } from "./move-dialog";
import { useOpenTask } from "./open-task";
import { useStart } from "./use-start";
import { useSubmitOffer } from "./use-submit-offer";
import { useSync } from "./use-sync";

type Simple = "stop" | "stop_all" | "resume" | "reopen" | "review" | "sync" | "submit";

/** Just the actions that the task's status allows: the buttons, and what goes under the header. */
export function useTaskActions(): { buttons: ReactNode; outcomes: ReactNode } {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const [dialog, setDialog] = useState<"accept" | "close" | "reject" | "edit" | "move" | null>(null);
  const { start, starting, refusal } = useStart();
  const approval = useApprovePlan();
  const sync = useSync();
  const submit = useSubmitOffer();
  const simple = useMutation({
    async mutationFn(action: Simple) {
      if (action === "stop_all") await tasks.stop.mutate({ ...which, with_children: true });
      else if (action !== "sync") await tasks[action].mutate(which);
      else await sync();
    },
    onSettled: refresh,
  });
  const press = (action: Simple) => ({
    busy: simple.isPending && simple.variables === action,
    onClick: () => simple.mutate(action),
  });
  const allowed = new Set(task.actions);
  const wasCutShort = isFailure(task.ending) || task.ending === "stopped";
  const childrenAtWork = task.children.some(({ status }) => isRunning(status));
  const needsSync =
    needsSyncFirst(task) ||
    task.accept_blockers.some(({ code }) => code === "merge_conflict" || code === "unsynced");
  const mustSubmit = task.accept_blockers.some(({ code }) => code === "target_protected");
  const stopsNothing = isParked(task.status) && !task.retry_at;
  const more: (Action | false)[] = [
    allowed.has("start") &&
      task.planning && { name: "Start without a plan", hotkey: "shift+p", act: () => start(false) },
    allowed.has("resume") &&
      !wasCutShort && { name: "Resume", hotkey: "r", act: () => simple.mutate("resume") },
    allowed.has("edit") &&
      childrenAtWork && {
        name: "Stop with subtasks",
        hotkey: "shift+w",
        act: () => simple.mutate("stop_all"),
      },
    allowed.has("sync") && !needsSync && { name: "Sync", hotkey: "y", act: () => simple.mutate("sync") },
    allowed.has("review") &&
      task.diff_stat.files > 0 && {
        name: "Have it reviewed",
        hotkey: "shift+r",
        act: () => simple.mutate("review"),
      },
    allowed.has("stop") &&
      stopsNothing &&
      !task.stopped && { name: "Keep it parked", hotkey: "shift+s", act: () => simple.mutate("stop") },
    allowed.has("reparent") && { name: "Move", hotkey: "m", act: () => setDialog("move") },
    allowed.has("edit") && { name: "Edit", hotkey: "e", act: () => setDialog("edit") },
    allowed.has("reject") && { name: "Reject", hotkey: "shift+x", act: () => setDialog("reject") },
    allowed.has("close") && { name: "Close", hotkey: "x", act: () => setDialog("close") },
  ];
  const onClose = () => setDialog(null);

  const buttons = (
    <>
      <ActionMenu actions={more.filter((action) => action !== false)} />
      <PreviewButton />
      {allowed.has("sync") && needsSync && (
        <Button icon={RefreshCw} hotkey="y" {...press("sync")}>
          Sync
        </Button>
      )}
      {allowed.has("stop") && !stopsNothing && (
        <Button icon={CircleStop} hotkey="shift+s" {...press("stop")}>
          Stop
        </Button>
      )}
      {allowed.has("resume") && wasCutShort && (
        <Button icon={Play} hotkey="r" {...press("resume")}>
          Resume
        </Button>
      )}
      {allowed.has("reopen") && (
        <Button icon={RotateCcw} hotkey="r" {...press("reopen")}>
          Reopen
        </Button>
      )}
      {allowed.has("start") && (
        <>
          <Button
            tone={task.planning ? "primary" : "plain"}
            icon={ClipboardList}
            hotkey="p"
            disabled={starting}
            onClick={() => start(true)}
          >
            Plan first
          </Button>
          {!task.planning && (
            <Button tone="primary" icon={Play} hotkey="s" busy={starting} onClick={() => start(false)}>
              Start
            </Button>
          )}
        </>
      )}
      {approval.button}
      {submit.isOffered && (
        <Button
          tone={mustSubmit || submit.isWayOn ? "primary" : "plain"}
          icon={GitPullRequest}
          hotkey="p"
          {...press("submit")}
        >
          {task.submitted_branch ? "Submit again" : "Submit"}
        </Button>
      )}
      {allowed.has("accept") && (task.diff_stat.files > 0 ? !mustSubmit : !task.planning) && (
        <Button
          tone={
            task.accept_blockers.length || needsSync || submit.isWayOn || task.submitted_branch
              ? "plain"
              : "primary"
          }
          icon={GitMerge}
          hotkey="a"
          onClick={() => setDialog("accept")}
        >
          Accept
        </Button>
      )}
    </>
  );
  const outcomes = (
    <>
      <Failure title="The task is saved, but did not start" error={refusal} />
      {approval.outcome}
      <Failure error={simple.error} action={<Button onClick={simple.reset}>Dismiss</Button>} />
      {dialog === "accept" && <AcceptDialog onClose={onClose} />}
      {dialog === "move" && <MoveDialog onClose={onClose} />}
      {dialog === "edit" && <EditDialog onClose={onClose} />}
      {(dialog === "close" || dialog === "reject") && <CloseDialog action={dialog} onClose={onClose} />}
    </>
  );
  return { buttons, outcomes };
}
