import { leftByClose } from "@lazy/core/forge/adoption";
import { isFinished, isRunning } from "@lazy/core/tasks/statuses";
import { nameSome } from "@lazy/core/text/name-some";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { isQueued } from "@/queue/queued";
import { SendFailure } from "@/shell/failure";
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
  const { tasks } = useTRPCClient();
  const draft = useDraft(`close:${task.id}`);
  const reason = draft.bind("text");
  const [stopsChildren, setStopsChildren] = useState(true);
  const close = useSend(draft, {
    send: (idempotency_key) =>
      tasks[action].mutate({ ...which, reason: reason.value, stop_children: stopsChildren, idempotency_key }),
    onSent: onClose,
    onSettled: refresh,
  });
  const unfinished = task.children.filter(({ status }) => !isFinished(status));
  const running = unfinished.filter(({ status, retry_at }) => isRunning(status) || retry_at);
  const codes = (some: typeof unfinished) => nameSome(some.map(({ code }) => code));
  const kept = leftByClose(task);
  const stopping = task.status === "working" ? "Its turn stops. " : "";
  return (
    <Dialog
      title={`${verb} this task?`}
      description={`${stopping}Nothing lands, and its branch and history are kept. You can reopen it.`}
      onClose={onClose}
    >
      <Form onSubmit={() => close.send()}>
        {isQueued(task) && (
          <Callout tone="warning">It is waiting to land. This takes it out of the landing queue.</Callout>
        )}
        {kept && <Callout tone="info">{kept}</Callout>}
        {unfinished.length > 0 && (
          <Callout tone={running.length ? "warning" : "info"}>
            Its unfinished subtasks stay open, and move up to {task.parent ?? "the top level"}:{" "}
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
        <AreaField label="Reason" className="max-h-60 min-h-20" {...reason} />
        <SendFailure error={close.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="danger" busy={close.busy}>
            {verb} task
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
