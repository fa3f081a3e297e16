import { isFinished, isRunning } from "@lazy/core/tasks/statuses";
import { nameSome } from "@lazy/core/text/name-some";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { Dialog } from "@/ui/dialog";
import { AreaField } from "@/ui/field";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";

export function CloseDialog({
  action,
  onClose,
}: {
  action: "close" | "reject";
  onClose: () => void;
}): ReactNode {
  const verb = action === "close" ? "Close" : "Reject";
  const { task, which, refresh } = useOpenTask();
  const [reason, setReason] = useKept(`close:${task.id}`);
  const close = useMutation(
    useTRPC().tasks[action].mutationOptions({
      onSuccess: () => {
        setReason("");
        onClose();
      },
      onSettled: refresh,
    }),
  );
  const [stopsChildren, setStopsChildren] = useState(true);
  const unfinished = task.children.filter(({ status }) => !isFinished(status));
  const running = unfinished.filter(({ status, retry_at }) => isRunning(status) || retry_at);
  const codes = (some: typeof unfinished) => nameSome(some.map(({ code }) => code));
  const stopping = task.status === "working" ? "Its turn stops. " : "";
  return (
    <Dialog
      title={`${verb} this task?`}
      description={`${stopping}Nothing lands, and its branch and history are kept. You can reopen it.`}
      onClose={onClose}
    >
      <Form onSubmit={() => close.mutate({ ...which, reason, stop_children: stopsChildren })}>
        {unfinished.length > 0 && (
          <Callout tone={running.length ? "warning" : "info"}>
            Its unfinished subtasks stay open, and move up to {task.parent ?? task.target ?? "the top level"}:{" "}
            {codes(unfinished)}.{running.length > 0 && ` Still running: ${codes(running)}.`}
          </Callout>
        )}
        {unfinished.length > 0 && (
          <label className="flex items-center gap-2">
            <input
              type="checkbox"
              className="size-4 accent-accent-fill"
              checked={stopsChildren}
              onChange={({ target }) => setStopsChildren(target.checked)}
            />
            Stop the subtasks that are running
          </label>
        )}
        <AreaField
          label="Reason"
          className="max-h-60 min-h-20"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        <Failure error={close.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="danger" busy={close.isPending}>
            {verb} task
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
