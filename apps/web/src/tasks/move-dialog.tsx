import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";
import { ParentField } from "./parent-field";

export function MoveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const trpc = useTRPC();
  const move = useMutation(trpc.tasks.reparent.mutationOptions({ onSuccess: onClose, onSettled: refresh }));
  return (
    <Dialog
      title="Move this task"
      description="It will land in its new parent, and takes only its own work along."
      onClose={onClose}
    >
      <Form onSubmit={(field) => move.mutate({ ...which, parent: field("parent") })}>
        <ParentField name="parent" except={[task.id]} />
        <Failure error={move.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={move.isPending}>
            Move
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
