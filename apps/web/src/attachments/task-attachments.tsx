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

/** Whether the overview takes files for the task itself. Once it has started, they go with words. */
export const takesFiles = ({ status, actions }: TaskView): boolean =>
  status === "backlog" && actions.includes("edit");

/** The files that go with the task's prompt. Each new one is sent as soon as it is uploaded. */
export function TaskAttachments(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`attach:${task.id}`);
  const attachments = useAttachments(task.project, draft, task.attachments.length);
  const { ids, uploading, problems } = attachments;
  const adding = useSend(draft, {
    send(idempotency_key): Promise<unknown> {
      const files = { ...which, attachments: ids, idempotency_key };
      // If the task was started during the upload, only a note still reaches its first turn.
      return takesFiles(task) ? tasks.edit.mutate(files) : tasks.comment.mutate({ ...files, message: "" });
    },
    onSent: () => attachments.remove(ids),
    onSettled: refresh,
  });
  useEffect(() => {
    if (ids.length > 0 && !adding.busy && !adding.error) adding.send();
  });
  usePageTarget(takesFiles(task) ? attachments.add : null);

  const showsField = takesFiles(task) || ids.length + uploading.length + problems.length > 0;
  if (!showsField && !task.attachments.some(isOnTask)) return null;
  return (
    <Section title="Attachments">
      <SentFiles where={isOnTask} />
      <Failure
        title="Not attached yet."
        error={adding.error}
        action={<Button onClick={() => adding.send()}>Try again</Button>}
      />
      {showsField && (
        <div {...attachments.target}>
          <AttachField attachments={attachments} label="Attach to the task" />
        </div>
      )}
    </Section>
  );
}
