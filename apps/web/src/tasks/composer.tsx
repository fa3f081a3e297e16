import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { failureOf } from "@/client/failure";
import { useTRPC } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Form } from "@/ui/form";
import { Kbd, modEnter, useKey } from "@/ui/keys";
import { Drafts } from "./drafts";
import { useOpenTask } from "./open-task";

const CARRY_ON = "Continue where you left off.";

export function Composer(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useKept(`feedback:${task.id}`);
  const [draftId, setDraftId] = useKept(`feedback-draft:${task.id}`);
  const send = useMutation(
    useTRPC().tasks.unblock.mutationOptions({
      onSuccess: () => {
        setText("");
        setDraftId("");
        box.current?.blur();
      },
      onError: (error) => setDraftId(failureOf(error).draft_id ?? draftId),
      onSettled: refresh,
    }),
  );
  useKey("f", () => box.current?.focus());

  const sendable = task.actions.includes("unblock");
  const running = task.actions.includes("stop");
  const editing = text ? task.drafts.find(({ id }) => id === draftId) : undefined;
  const otherDrafts = task.drafts.filter((draft) => draft !== editing);
  // Unsent words stay in view even once the task has finished.
  if (!sendable && !running && !text && otherDrafts.length === 0) return null;

  const cutShort = sendable && task.ending !== "final" && task.ending !== "undeclared";
  const edit = (draft: { id: string; text: string }) => {
    setText(text ? `${text}\n\n${draft.text}` : draft.text);
    setDraftId(draft.id);
    box.current?.focus();
  };
  const submit = () => send.mutate({ ...which, feedback: text, draft_id: editing?.id });

  return (
    <Form
      aria-label="Feedback to the agent"
      className="flex shrink-0 flex-col gap-2 border-t px-4 py-3 md:px-6"
      onSubmit={submit}
    >
      <Drafts drafts={otherDrafts} onEdit={edit} />
      <Failure title="Not sent. The text is kept." error={send.error} />
      <div className="flex items-end gap-2 rounded-lg border border-edge p-1.5 has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent">
        <textarea
          ref={box}
          aria-label="Feedback"
          aria-keyshortcuts="f"
          placeholder={sendable ? "Tell the agent what to change…" : "Write feedback for the next turn…"}
          className="field-sizing-content max-h-[35dvh] min-w-0 flex-1 resize-none self-center px-1.5 py-0.5 text-base outline-none placeholder:text-faint pointer-coarse:text-[1rem]"
          value={text}
          readOnly={send.isPending}
          onChange={(event) => {
            setText(event.target.value);
            send.reset();
          }}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        {cutShort && !text ? (
          <Button
            title={`Sends "${CARRY_ON}"`}
            busy={send.isPending}
            onClick={() => send.mutate({ ...which, feedback: CARRY_ON })}
          >
            Continue
          </Button>
        ) : (
          <Button
            type="submit"
            tone={sendable && text.trim() ? "primary" : "plain"}
            busy={send.isPending}
            disabled={!sendable || !text.trim()}
          >
            Send <Kbd>{modEnter()}</Kbd>
          </Button>
        )}
      </div>
      {text && !sendable && (
        <p className="text-faint text-xs">
          {running
            ? "Kept here. Send it when this turn ends, or stop the turn first."
            : "Kept here, but this task takes no feedback now."}
        </p>
      )}
    </Form>
  );
}
