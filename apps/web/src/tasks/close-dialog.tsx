import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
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
  const stopping = task.status === "working" ? "Its turn stops. " : "";
  return (
    <Dialog
      title={`${verb} this task?`}
      description={`${stopping}Nothing lands, and its branch and history are kept. You can reopen it.`}
      onClose={onClose}
    >
      <Form onSubmit={() => close.mutate({ ...which, reason })}>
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
