import type { CommentView } from "@lazy/core/tasks/views";
import { type ReactNode, useState } from "react";
import { SentFiles } from "@/attachments/sent-files";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { Byline } from "./byline";
import { TextForm } from "./text-form";

function Note({ note }: { note: CommentView }) {
  const { which } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`note:${note.id}`);
  const [isOpened, setEditing] = useState(false);
  const editing = isOpened || draft.key !== undefined;
  const cancel = () => {
    draft.clear();
    setEditing(false);
  };
  const save = async (message: string, idempotency_key: string) => {
    // The agent was shown the note while it was being edited, so the new text goes as a new note.
    await tasks.comment.mutate({
      ...which,
      message,
      edit: note.editable ? note.id : undefined,
      idempotency_key,
    });
    setEditing(false);
  };
  return (
    <li className="px-3 pt-1 pb-2.5">
      <Byline entry={note}>
        {note.editable && !editing && (
          <Button tone="quiet" aria-label="Edit note" onClick={() => setEditing(true)}>
            Edit
          </Button>
        )}
        <Badge>
          {note.delivered_in_turn ? `Read in turn ${note.delivered_in_turn}` : "Pending"}
          {note.read_at && (
            <span className="text-faint">
              · <Ago at={note.read_at} />
            </span>
          )}
        </Badge>
      </Byline>
      {editing ? (
        <TextForm
          draft={draft}
          label="Text of the note"
          start={note.content}
          takesFocus={isOpened}
          usual={null}
          send={save}
        >
          {({ hasText, busy }) => (
            <>
              <Button onClick={cancel}>{draft.key ? "Discard changes" : "Cancel"}</Button>
              <Button type="submit" tone="primary" busy={busy} disabled={!hasText}>
                {note.editable ? "Save" : "Save as a new note"}
              </Button>
            </>
          )}
        </TextForm>
      ) : (
        <Markdown text={note.content} />
      )}
      <SentFiles where={(file) => file.note === note.id} className="mt-2" />
    </li>
  );
}

export function Notes(): ReactNode {
  const notes = useOpenTask().task.comments.filter((note) => !note.raised_item && !note.from_forge);
  if (notes.length === 0) return null;
  return (
    <Section title="Notes">
      <ol className="rows">
        {notes.map((note) => (
          <Note key={note.id} note={note} />
        ))}
      </ol>
    </Section>
  );
}
