import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useKept } from "@/client/use-kept";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Form } from "@/ui/form";

type Props<How> = {
  /** What the unsent text is kept under. */
  keptAs: string;
  label: string;
  placeholder?: string;
  start?: string;
  /** What Ctrl-Enter and the submit button do. */
  usual: How;
  send(text: string, how: How): Promise<unknown>;
  children(form: { hasText: boolean; busy: boolean; send(how: How): void }): ReactNode;
};

/** A box of text that is kept until it has been sent, above its buttons. */
export function TextForm<How>({
  keptAs,
  label,
  placeholder,
  start = "",
  usual,
  send,
  children,
}: Props<How>): ReactNode {
  const { refresh } = useOpenTask();
  // With a mark in front, so that an emptied box differs from an untouched one.
  const [kept, keep] = useKept(keptAs);
  const text = kept ? kept.slice(1) : start;
  const setText = (typed: string) => keep(typed === start ? "" : `>${typed}`);
  const sending = useMutation({
    mutationFn: (how: How) => send(text, how),
    onSuccess: () => keep(""),
    onSettled: refresh,
  });
  return (
    <Form className="flex flex-col gap-2" onSubmit={() => sending.mutate(usual)}>
      <textarea
        aria-label={label}
        placeholder={placeholder}
        className="control field-sizing-content max-h-60 min-h-14 py-2"
        value={text}
        readOnly={sending.isPending}
        onChange={(event) => setText(event.target.value)}
      />
      <Failure error={sending.error} />
      <div className="flex flex-wrap justify-end gap-2">
        {children({ hasText: text.trim() !== "", busy: sending.isPending, send: sending.mutate })}
      </div>
    </Form>
  );
}
