import { plural } from "@lazy/core/text/plural";
import { isWorkOrPlan } from "@lazy/core/turns/kinds";
import clsx from "clsx";
import { SlidersHorizontal } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { AttachButton, PendingFiles } from "@/attachments/attach-control";
import { takesFiles } from "@/attachments/task-attachments";
import { useAttachments } from "@/attachments/use-attachments";
import { usePageTarget } from "@/attachments/use-page-target";
import { useLineDrafts, useSaveLineComment } from "@/changes/line-drafts";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { usePreference } from "@/client/use-preference";
import { useSend } from "@/client/use-send";
import { isQueued } from "@/queue/queued";
import { SendFailure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Form } from "@/ui/form";
import { Kbd, modEnter, useKey } from "@/ui/keys";
import { Segments } from "@/ui/segments";
import { AgentFields, chosenAgent } from "./agent-fields";
import { Drafts, type Unsent, useUnsent } from "./drafts";
import { useOpenTask } from "./open-task";

const MODES = {
  unblock: { name: "Feedback", verb: "Send", hint: "Tell the agent what to change…" },
  comment: { name: "Note", verb: "Save note", hint: "Leave a note. It starts no turn…" },
  ask: { name: "Question", verb: "Ask", hint: "Ask the agent. It can read, but change nothing…" },
};
type Mode = keyof typeof MODES;

const CORRECTION = { ...MODES.unblock, verb: "Correct", hint: "Say what to change in the plan…" };

const NAMES = { unblock: MODES.unblock.name, comment: MODES.comment.name, ask: MODES.ask.name };

export function Composer(): ReactNode {
  const { task, which, path, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const box = useRef<HTMLTextAreaElement>(null);
  const draft = useDraft(`feedback:${task.id}`);
  const text = draft.typed("text") ?? "";
  const attachments = useAttachments(task.project, draft, task.attachments.length);
  const { ids: fileIds } = attachments;
  const hasContent = text !== "" || fileIds.length > 0;
  const [choosing, setChoosing] = useState(false);
  // Text keeps the mode that it was typed in, and an empty box keeps the last mode.
  // Other tabs change neither.
  const [lastMode, keepMode] = usePreference(`feedback-mode:${task.id}`);
  const [pickedHere, setPickedHere] = useState(lastMode);
  const picked = (hasContent && draft.typed("mode")) || pickedHere;
  const mode = picked in MODES ? (picked as Mode) : task.status === "backlog" ? "comment" : "unblock";
  const stayIn = (next: Mode) => {
    setPickedHere(next);
    keepMode(next);
  };
  const pick = (next: Mode) => {
    stayIn(next);
    if (hasContent && next !== mode) draft.set({ mode: next });
  };
  const editing = hasContent ? task.drafts.find(({ id }) => id === draft.typed("draft_id")) : undefined;

  const pending = task.pending_line_comments;
  const saveLine = useSaveLineComment();
  // An edit that changed nothing does not become a new comment once the original has been sent.
  const typedLines = useLineDrafts().all.filter(
    (line) =>
      line.text.trim() && (line.text !== line.draft.typed("before") || pending.includes(line.id ?? "")),
  );
  const getsNotesNow = task.status === "working" && isWorkOrPlan(task.turns.at(-1)?.kind);
  const labels = mode === "unblock" && task.planning ? CORRECTION : MODES[mode];

  async function deliver(idempotency_key: string) {
    const words = { ...which, attachments: fileIds, idempotency_key };
    const draft_id = editing?.id;
    if (mode === "ask") return tasks.ask.mutate({ ...words, draft_id, question: text });
    if (mode === "comment") {
      await tasks.comment.mutate({ ...words, message: text });
      return draft_id && tasks.discardDraft.mutate({ ...which, draft_id });
    }
    const ids = new Set(pending);
    for (const line of typedLines) {
      ids.add(await saveLine(line));
      line.draft.clear();
    }
    return tasks.unblock.mutate({
      ...words,
      draft_id,
      feedback: text,
      plan: task.planning,
      line_comments: [...ids],
      ...chosenAgent(draft),
    });
  }
  const sending = useSend(draft, {
    send: (key) =>
      deliver(key).catch((error: unknown) => {
        const { draft_id } = failureOf(error);
        if (draft_id) draft.annotate({ draft_id });
        throw error;
      }),
    onSent() {
      attachments.remove(fileIds);
      attachments.dismiss();
      if (mode === "comment")
        toast(getsNotesNow ? "Saved. The agent gets it in this turn." : "Saved for the next turn.");
      setChoosing(false);
    },
    // Not awaited, so that the next note can follow at once.
    onSettled: () => void refresh(),
  });
  const write = (next: Mode) => {
    pick(next);
    box.current?.focus();
  };
  const isOpen = task.actions.includes("edit") || isQueued(task);
  useKey("f", () => write("unblock"), isOpen ? "Write feedback" : undefined);
  useKey("n", () => write("comment"), isOpen ? "Write a note" : undefined);
  useKey("q", () => write("ask"), isOpen ? "Ask a question" : undefined);
  // A backlog task's overview takes such files for the task itself.
  const isOverview = usePathname() === path;
  usePageTarget(
    isOpen && !(isOverview && takesFiles(task))
      ? (given) => {
          attachments.add(given);
          box.current?.focus();
        }
      : null,
  );

  const unsent = useUnsent(typedLines).filter((other) => other !== editing);
  // Unsent text stays in view even after the task has finished.
  if (!isOpen && !hasContent && unsent.length === 0) return null;

  const allowed = task.actions.includes(mode);
  const notes = task.comments.filter((note) => !note.delivered_in_turn).length;
  const lines = new Set([...pending, ...typedLines.map((line) => line.id ?? line.draft.name)]).size;
  const waiting = [
    lines > 0 && plural(lines, "line comment"),
    notes > 0 && plural(notes, "pending note"),
  ].filter((part) => part && allowed && mode === "unblock");
  const hasWords = text.trim() !== "" || (fileIds.length > 0 && mode !== "ask");
  const ready = allowed && attachments.uploading.length === 0 && (hasWords || waiting.length > 0);
  const showsAgent = mode === "unblock" && (choosing || Object.values(chosenAgent(draft)).some(Boolean));
  const edit = (other: Unsent) => {
    const isLocal = "draft" in other;
    const next = !isOpen ? "comment" : isLocal ? mode : other.kind === "ask" ? "ask" : "unblock";
    const joined = [text, other.text].filter(Boolean).join("\n\n");
    draft.set({ text: joined, mode: next, ...(!isLocal && { draft_id: other.id }) });
    if (isLocal) other.draft.clear();
    else attachments.keep(other.attachments);
    box.current?.focus();
  };

  return (
    <Form
      aria-label="Write to the agent"
      {...attachments.target}
      className="flex shrink-0 flex-col gap-2 border-t px-4 py-3 md:px-6"
      onSubmit={() => {
        stayIn(mode);
        sending.send();
      }}
    >
      <Drafts drafts={unsent} onEdit={edit} />
      <SendFailure title="Not sent. The text is kept." error={sending.error} />
      {showsAgent && (
        <div className="grid max-w-2xl grid-cols-3 gap-2 sm:gap-4">
          <AgentFields fields={draft} task={task} />
        </div>
      )}
      <div
        className={clsx(
          "flex flex-col gap-1.5 rounded-lg border p-1.5 has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent",
          attachments.isDraggedOver ? "border-accent bg-accent/6" : "border-edge",
        )}
      >
        <PendingFiles attachments={attachments} />
        <textarea
          ref={box}
          aria-label={MODES[mode].name}
          aria-keyshortcuts="f"
          placeholder={labels.hint}
          className="field-sizing-content max-h-[35dvh] min-w-0 resize-none px-1.5 py-0.5 text-base outline-none placeholder:text-faint pointer-coarse:text-[1rem]"
          value={text}
          onChange={({ target: { value } }) =>
            draft.set(
              value || fileIds.length
                ? { text: value || undefined, mode }
                : { text: undefined, mode: undefined, draft_id: undefined },
            )
          }
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        <div className="flex flex-wrap items-center justify-end gap-1.5">
          <Segments label="Send as" options={NAMES} value={mode} onChange={pick} />
          <AttachButton attachments={attachments} />
          {mode === "unblock" && (
            <Button
              tone="quiet"
              icon={SlidersHorizontal}
              aria-label="Agent, model and effort"
              aria-expanded={showsAgent}
              onClick={() => setChoosing(!choosing)}
            />
          )}
          <span className="min-w-0 flex-1 truncate text-right text-faint text-xs max-sm:-ml-1.5 max-sm:invisible">
            {waiting.length > 0 && `With ${waiting.join(" and ")}`}
          </span>
          <Button type="submit" tone={ready ? "primary" : "plain"} busy={sending.busy} disabled={!ready}>
            {labels.verb} <Kbd>{modEnter()}</Kbd>
          </Button>
        </div>
      </div>
      {waiting.length > 0 ? (
        <p className="text-faint text-xs sm:hidden">Not sent yet: {waiting.join(" and ")}.</p>
      ) : (
        lines > 0 && (
          <p className="text-faint text-xs">
            Not sent yet: {plural(lines, "line comment")}, for your next feedback.
          </p>
        )
      )}
      {mode === "unblock" && isQueued(task) && (
        <p className={clsx("text-xs", ready ? "text-warn" : "text-faint")}>
          {task.actions.includes("unblock")
            ? "Sending feedback takes it out of the landing queue."
            : "Take it out of the queue before you send feedback."}
        </p>
      )}
      {hasContent && !allowed && (
        <p className="text-faint text-xs">
          {task.status === "working"
            ? `Kept here. Send it when this turn ends${getsNotesNow ? ", or save it as a note, which this turn will get" : ""}.`
            : `Kept here, but this task takes none now.${task.actions.includes("comment") ? " You can save it as a note." : ""}`}
        </p>
      )}
    </Form>
  );
}
