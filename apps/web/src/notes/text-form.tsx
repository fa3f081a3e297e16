import { type ReactNode, useEffect, useRef } from "react";
import type { Draft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { SendFailure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Form } from "@/ui/form";

type Props<How> = {
  draft: Draft;
  label: string;
  placeholder?: string;
  start?: string;
  /** The person has just asked for this box. Without the focus, their typing would be taken for shortcuts. */
  takesFocus?: boolean;
  /** What Ctrl-Enter and the submit button do. */
  usual: How;
  send(text: string, key: string, how: How): Promise<unknown>;
  children(form: { hasText: boolean; busy: boolean; send(how: How): void }): ReactNode;
};

/** A text box above its buttons. The text is kept until it has been sent. */
export function TextForm<How>({
  draft,
  label,
  placeholder,
  start,
  takesFocus,
  usual,
  send,
  children,
}: Props<How>): ReactNode {
  const { refresh } = useOpenTask();
  const box = draft.bind("text", start);
  const sending = useSend<How>(draft, { send: (key, how) => send(box.value, key, how), onSettled: refresh });
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!takesFocus || !area.current) return;
    area.current.focus();
    area.current.selectionStart = area.current.value.length;
  }, [takesFocus]);
  return (
    <Form className="flex flex-col gap-2" onSubmit={() => sending.send(usual)}>
      <textarea
        ref={area}
        aria-label={label}
        placeholder={placeholder}
        className="control field-sizing-content max-h-60 min-h-14 py-2"
        // Text typed during a send can start a new entry, but after an edit it would be a stray fragment.
        readOnly={sending.busy && start !== undefined}
        {...box}
      />
      <SendFailure error={sending.error} />
      <div className="flex flex-wrap items-center justify-end gap-2">
        {children({ hasText: box.value.trim() !== "", busy: sending.busy, send: sending.send })}
      </div>
    </Form>
  );
}
