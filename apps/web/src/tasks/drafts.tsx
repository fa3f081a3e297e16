import type { TaskView } from "@lazy/core/tasks/views";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { ConfirmButton } from "@/ui/confirm-button";
import { useOpenTask } from "./open-task";

type Draft = TaskView["drafts"][number];

/** Feedback that was refused, here or in the command line, and that the server kept. */
export function Drafts({ drafts, onEdit }: { drafts: Draft[]; onEdit: (draft: Draft) => void }): ReactNode {
  const { which, refresh } = useOpenTask();
  const discard = useMutation(useTRPC().tasks.discardDraft.mutationOptions({ onSettled: refresh }));
  if (drafts.length === 0) return null;
  return (
    <ul aria-label="Unsent drafts" className="rows max-h-28 overflow-y-auto bg-inset">
      {drafts.map((draft) => (
        <li key={draft.id} className="flex items-center gap-1 py-1 pr-1 pl-2">
          <Badge>Unsent</Badge>
          <span className="ml-1 flex-1 truncate text-soft">{draft.text.slice(0, 300)}</span>
          <Button tone="quiet" onClick={() => onEdit(draft)}>
            Edit
          </Button>
          <ConfirmButton
            verb="Discard"
            subject="this draft"
            consequence="The agent has not seen it, and its text will be gone."
            mutation={discard}
            onConfirm={() => discard.mutate({ ...which, draft_id: draft.id })}
          />
        </li>
      ))}
    </ul>
  );
}
