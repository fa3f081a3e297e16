import type { ReactNode } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { SendFailure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";
import { ParentField } from "./parent-field";

export function MoveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`move:${task.id}`);
  const parent = draft.bind("parent");
  const move = useSend(draft, {
    send: (idempotency_key) => tasks.reparent.mutate({ ...which, parent: parent.value, idempotency_key }),
    onSent: onClose,
    onSettled: refresh,
  });
  return (
    <Dialog
      title="Move this task"
      description="It will land in its new parent, and takes only its own work along."
      onClose={onClose}
    >
      <Form onSubmit={() => move.send()}>
        <ParentField except={[task.id]} {...parent} />
        <SendFailure error={move.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={move.busy}>
            Move
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
