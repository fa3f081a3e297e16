import { cameWith } from "@lazy/core/attachments/came-with";
import type { AttachmentView } from "@lazy/core/tasks/views";
import { describeSize } from "@lazy/core/text/size";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { showInViewer, viewerLink } from "@/evidence/file-address";
import { Viewer } from "@/evidence/viewer";
import { useOpenTask } from "@/tasks/open-task";
import { ConfirmDialog } from "@/ui/confirm-button";
import { Ago } from "@/ui/time";
import { AttachmentTile } from "./attachment-tile";

const queryOf = ({ name }: AttachmentView) => `?${new URLSearchParams({ attachment: name })}`;

function RemoveDialog({ name, onClose }: { name: string; onClose(): void }) {
  const { which, refresh } = useOpenTask();
  const remove = useMutation(
    useTRPC().tasks.edit.mutationOptions({ onSuccess: onClose, onSettled: refresh }),
  );
  return (
    <ConfirmDialog
      verb="Remove"
      subject={name}
      consequence="The agent will no longer find the file. What it has already read stays in its conversation."
      mutation={remove}
      onConfirm={() => remove.mutate({ ...which, remove_attachments: [name] })}
      onClose={onClose}
    />
  );
}

type Props = { where(file: AttachmentView): boolean; className?: string };

/** Some of the open task's attachments. Nothing if none is meant. */
export function SentFiles({ where, className }: Props): ReactNode {
  const { task } = useOpenTask();
  const [removing, setRemoving] = useState<string | null>(null);
  const files = task.attachments.filter(where);
  if (files.length === 0) return null;
  return (
    <>
      <ul aria-label="Attachments" className={clsx("flex flex-wrap gap-1.5", className)}>
        {files.map((file) => (
          <AttachmentTile
            key={file.id}
            file={file}
            link={viewerLink(queryOf(file))}
            onRemove={task.actions.includes("comment") ? () => setRemoving(file.name) : undefined}
          />
        ))}
      </ul>
      {files.some(({ name }) => name === removing) && (
        <RemoveDialog name={removing ?? ""} onClose={() => setRemoving(null)} />
      )}
    </>
  );
}

/** Shows the attachment that the address names, on any tab of its task. */
export function AttachmentViewer(): ReactNode {
  const { attachments } = useOpenTask().task;
  const opened = useSearchParams().get("attachment");
  if (opened === null) return null;
  const file = attachments.find(({ name }) => name === opened);
  return (
    <Viewer
      files={attachments}
      file={file}
      title={file?.name}
      show={(next) => showInViewer(next && queryOf(next))}
    >
      {file ? (
        <>
          {describeSize(file.bytes)}. From {file.author}, <Ago at={file.created_at} />, with {cameWith(file)}.
        </>
      ) : (
        opened
      )}
    </Viewer>
  );
}
