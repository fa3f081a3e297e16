import { closedIssues } from "@lazy/core/accept/closing-keywords";
import { nameSome } from "@lazy/core/text/name-some";
import { type ReactNode, useState } from "react";
import type { Draft } from "@/client/use-draft";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { AreaField } from "@/ui/field";

export type CommitMessage = {
  text: string;
  /** The task's own message, if it has changed since the edit began. The person must choose between the two. */
  newer: string | null;
  isEdited: boolean;
  isReady: boolean;
  /** Undefined goes back to the task's own. */
  set(text: string | undefined): void;
};

/** The accept's message as it is being edited. It outlives the dialog until it is sent or discarded. */
export function useCommitMessage(draft: Draft, current: string | null): CommitMessage {
  // A task has none once its accept is under way, and a send that is repeated must not differ.
  const [opened] = useState(current);
  const proposed = (current ?? opened ?? "").trimEnd();
  const typed = draft.typed("message");
  const isEdited = typed !== undefined && typed !== proposed;
  const text = typed ?? proposed;
  const newer = isEdited && draft.typed("proposed") !== proposed ? proposed : null;
  return {
    text,
    newer,
    isReady: newer === null && text.trim() !== "",
    isEdited,
    set: (text = proposed) =>
      draft.set(
        text === proposed ? { message: undefined, proposed: undefined } : { message: text, proposed },
      ),
  };
}

export function CommitMessageField({
  message,
  onSend,
}: {
  message: CommitMessage;
  onSend(): void;
}): ReactNode {
  const { text, newer, isEdited, set } = message;
  const closes = closedIssues(text);
  return (
    <>
      {newer !== null && (
        <Callout tone="warning" title="The task has a newer message than the one that you edited">
          <pre className="mt-1.5 max-h-32 overflow-y-auto whitespace-pre-wrap font-mono text-xs">{newer}</pre>
          <div className="mt-2.5 flex flex-wrap gap-2">
            <Button onClick={() => set(undefined)}>Use the newer one</Button>
            <Button onClick={() => set(text)}>Keep mine</Button>
          </div>
        </Callout>
      )}
      <AreaField
        label="Commit message"
        data-no-autofocus
        className="max-h-56 min-h-24 font-mono text-xs"
        value={text}
        onChange={({ target }) => set(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && onSend()}
        hint={
          <>
            {closes.length > 0 && (
              <span className="wrap-anywhere font-medium text-warn">It closes {nameSome(closes)}. </span>
            )}
            {text.trim() ? "The Lazy-Task trailer always stays. " : "A commit needs a message. "}
            {isEdited && newer === null && (
              <button type="button" className="cursor-pointer underline" onClick={() => set(undefined)}>
                Undo my edits
              </button>
            )}
          </>
        }
      />
    </>
  );
}
