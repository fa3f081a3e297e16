import { describeLines } from "@lazy/core/changes/lines";
import { isFinished } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { useMutation } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { LineDraft } from "@/changes/line-drafts";
import { useTRPC } from "@/client/trpc";
import { type Draft, useDraft } from "@/client/use-draft";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { ConfirmButton } from "@/ui/confirm-button";
import { useOpenTask } from "./open-task";

/** Text with no box in view: feedback that the server refused and kept, or a draft whose form is gone. */
export type Unsent = TaskView["drafts"][number] | { id: string; text: string; draft: Draft };

export function useUnsent(lines: LineDraft[]): Unsent[] {
  const { task, path } = useOpenTask();
  const ofDialogs = [
    useDraft(`edit:${task.id}`),
    useDraft(`close:${task.id}`),
    useDraft(`override:${task.id}`),
  ];
  const areLinesInView = usePathname() === `${path}/changes` && !isFinished(task.status);
  const stranded = [
    ...(isFinished(task.status) ? ofDialogs : []).map((draft) => ({
      draft,
      text: ["goal", "prompt", "text"].map(draft.typed).filter(Boolean).join("\n\n"),
    })),
    ...(areLinesInView ? [] : lines).map((line) => ({
      draft: line.draft,
      text: `${line.path}, ${describeLines(line)}: ${line.text}`,
    })),
  ];
  return [
    ...task.drafts,
    ...stranded.filter(({ text }) => text).map((one) => ({ ...one, id: one.draft.name })),
  ];
}

export function Drafts({
  drafts,
  onEdit,
}: {
  drafts: Unsent[];
  onEdit: (unsent: Unsent) => void;
}): ReactNode {
  const { which, refresh } = useOpenTask();
  const discard = useMutation(useTRPC().tasks.discardDraft.mutationOptions({ onSettled: refresh }));
  if (drafts.length === 0) return null;
  return (
    <ul aria-label="Unsent drafts" className="rows max-h-28 overflow-y-auto bg-inset">
      {drafts.map((unsent) => (
        <li key={unsent.id} className="flex items-center gap-1 py-1 pr-1 pl-2">
          <Badge>Unsent</Badge>
          <span className="ml-1 flex-1 truncate text-soft">{unsent.text.slice(0, 300)}</span>
          {"attachments" in unsent && unsent.attachments.length > 0 && (
            <span className="shrink-0 text-faint text-xs">{plural(unsent.attachments.length, "file")}</span>
          )}
          <Button tone="quiet" onClick={() => onEdit(unsent)}>
            Edit
          </Button>
          <ConfirmButton
            verb="Discard"
            subject="this draft"
            consequence="The agent has not seen it, and its text will be gone."
            mutation={discard}
            onConfirm={() =>
              "draft" in unsent ? unsent.draft.clear() : discard.mutate({ ...which, draft_id: unsent.id })
            }
          />
        </li>
      ))}
    </ul>
  );
}
