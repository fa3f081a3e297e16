import type { AttachmentView, TaskView } from "@lazy/core/tasks/views";
import { type ReactNode, useEffect } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Section } from "@/ui/section";
import { AttachField } from "./attach-control";
import { SentFiles } from "./sent-files";
import { useAttachments } from "./use-attachments";
import { usePageTarget } from "./use-page-target";

const isOnTask = ({ on }: AttachmentView) => on === "task";

/** Each file is added to the task as soon as it is uploaded, with no button to press. */
function AddFiles() {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`attach:${task.id}`);
  const attachments = useAttachments(task.project, draft, task.attachments.length);
  const { ids } = attachments;
  const adding = useSend(draft, {
    send: (idempotency_key) => tasks.edit.mutate({ ...which, attachments: ids, idempotency_key }),
    onSent: () => attachments.remove(ids),
    onSettled: refresh,
  });
  useEffect(() => {
    if (ids.length > 0 && !adding.busy && !adding.error) adding.send();
  });
  usePageTarget(attachments.add);
  return (
    <div {...attachments.target} className="flex flex-col gap-2">
      <Failure
        title="Not attached yet."
        error={adding.error}
        action={<Button onClick={() => adding.send()}>Try again</Button>}
      />
      <AttachField attachments={attachments} label="Attach to the task" />
    </div>
  );
}

/** Whether the overview takes files for the task itself. Once it has started, they go with words. */
export const takesFiles = ({ status, actions }: TaskView): boolean =>
  status === "backlog" && actions.includes("edit");

/** The files that go with the task's prompt. */
export function TaskAttachments(): ReactNode {
  const { task } = useOpenTask();
  if (!takesFiles(task) && !task.attachments.some(isOnTask)) return null;
  return (
    <Section title="Attachments">
      <SentFiles where={isOnTask} />
      {takesFiles(task) && <AddFiles />}
    </Section>
  );
}
