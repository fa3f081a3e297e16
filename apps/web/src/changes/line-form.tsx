import { useMutation } from "@tanstack/react-query";
import type { ReactNode, RefObject } from "react";
import { useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { useReview } from "./review-context";
import type { LineDraft } from "./use-line-draft";

type Props = {
  draft: LineDraft;
  setDraft: (draft: LineDraft | null) => void;
  /** The person has just asked for the form, or was typing in it when it was drawn afresh. */
  wantsFocus: RefObject<boolean>;
};

export function LineForm({ draft, setDraft, wantsFocus }: Props): ReactNode {
  const { which, refresh } = useOpenTask();
  const { rereadComments } = useReview();
  const { changes } = useTRPCClient();
  const save = useMutation({
    async mutationFn() {
      await changes.saveComment.mutate({ ...which, ...draft });
      // Here, because the form may have scrolled out of the page by now.
      setDraft(null);
      await Promise.all([rereadComments(), refresh()]);
    },
  });
  // A new commit moves the form. Without the focus, the next letters would be the page's keys.
  function holdFocus(box: HTMLTextAreaElement | null) {
    if (!box) return undefined;
    if (wantsFocus.current && box !== document.activeElement) {
      box.focus();
      box.setSelectionRange(box.value.length, box.value.length);
    }
    wantsFocus.current = false;
    return () => {
      if (box === document.activeElement) wantsFocus.current = true;
    };
  }
  const number = (end: "from" | "to", label: string) => (
    <input
      type="number"
      aria-label={label}
      required
      min={1}
      className="control w-18 px-1.5 py-0.5 text-ink tabular-nums"
      value={draft[end] || ""}
      onChange={({ target }) => setDraft({ ...draft, [end]: target.valueAsNumber || 0 })}
    />
  );
  return (
    <Form
      aria-label="Comment on lines"
      className="flex flex-col gap-2 rounded-lg border bg-panel p-2"
      onSubmit={() => save.mutate()}
    >
      <textarea
        ref={holdFocus}
        aria-label="Comment"
        placeholder="What should change here?"
        className="control field-sizing-content max-h-60 min-h-14 py-2"
        value={draft.text}
        readOnly={save.isPending}
        onChange={({ target }) => setDraft({ ...draft, text: target.value })}
        onKeyDown={({ key, currentTarget }) =>
          key === "Escape" && (draft.text.trim() ? currentTarget.blur() : setDraft(null))
        }
      />
      <Failure error={save.error} />
      <div className="flex flex-wrap items-center gap-2">
        <span className="flex flex-1 items-center gap-1.5 whitespace-nowrap text-faint text-xs">
          {draft.side === "old" ? "Old lines" : "Lines"} {number("from", "First line")} to{" "}
          {number("to", "Last line")}
        </span>
        <span className="ml-auto flex gap-2">
          <Button onClick={() => setDraft(null)}>Cancel</Button>
          <Button type="submit" tone="primary" busy={save.isPending} disabled={!draft.text.trim()}>
            {draft.id ? "Save" : "Add comment"} <Kbd>{modEnter()}</Kbd>
          </Button>
        </span>
      </div>
    </Form>
  );
}
