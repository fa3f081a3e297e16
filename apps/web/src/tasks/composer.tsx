import type { TaskView } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { useMutation } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { useKeptFields } from "@/client/use-kept-fields";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Form } from "@/ui/form";
import { Kbd, modEnter, useKey } from "@/ui/keys";
import { Segments } from "@/ui/segments";
import { AgentFields, chosenAgent } from "./agent-fields";
import { Drafts } from "./drafts";
import { useOpenTask } from "./open-task";

const MODES = {
  unblock: { name: "Feedback", verb: "Send", hint: "Tell the agent what to change…" },
  comment: { name: "Note", verb: "Save note", hint: "Leave a note. It starts no turn…" },
  ask: { name: "Question", verb: "Ask", hint: "Ask the agent. It can read, but change nothing…" },
};
type Mode = keyof typeof MODES;

const NAMES = { unblock: MODES.unblock.name, comment: MODES.comment.name, ask: MODES.ask.name };

export function Composer(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useKept(`feedback:${task.id}`);
  const [draftId, setDraftId] = useKept(`feedback-draft:${task.id}`);
  const [picked, pick] = useKept(`feedback-mode:${task.id}`);
  const choice = useKeptFields(`feedback-agent:${task.id}`);
  const [choosing, setChoosing] = useState(false);
  const mode = picked in MODES ? (picked as Mode) : task.status === "backlog" ? "comment" : "unblock";
  const editing = text ? task.drafts.find(({ id }) => id === draftId) : undefined;

  const line_comments = task.pending_line_comments;
  const getsNotesNow = task.status === "working" && task.turns.at(-1)?.kind === "work";

  const send = useMutation({
    async mutationFn() {
      const turn = { ...which, draft_id: editing?.id };
      if (mode === "unblock")
        await tasks.unblock.mutate({ ...turn, feedback: text, line_comments, ...chosenAgent(choice) });
      else if (mode === "ask") await tasks.ask.mutate({ ...turn, question: text });
      else await tasks.comment.mutate({ ...which, message: text });
      if (mode === "comment" && editing) await tasks.discardDraft.mutate({ ...which, draft_id: editing.id });
    },
    onSuccess() {
      for (const clear of [setText, setDraftId, pick]) clear("");
      if (mode === "unblock") choice.clear();
      if (mode === "comment")
        toast(getsNotesNow ? "Saved. The agent gets it before its turn ends." : "Saved for the next turn.");
      setChoosing(false);
      box.current?.blur();
    },
    onError: (error) => setDraftId(failureOf(error).draft_id ?? draftId),
    onSettled: refresh,
  });
  const write = (next: Mode) => {
    pick(next);
    box.current?.focus();
  };
  const isOpen = task.actions.includes("edit");
  useKey("f", () => write("unblock"), isOpen ? "Write feedback" : undefined);
  useKey("n", () => write("comment"), isOpen ? "Write a note" : undefined);
  useKey("q", () => write("ask"), isOpen ? "Ask a question" : undefined);

  const otherDrafts = task.drafts.filter((draft) => draft !== editing);
  // Unsent words stay in view even once the task has finished.
  if (!isOpen && !text && otherDrafts.length === 0) return null;

  const allowed = task.actions.includes(mode);
  const notes = task.comments.filter((note) => !note.delivered_in_turn).length;
  const waiting = [
    line_comments.length > 0 && plural(line_comments.length, "line comment"),
    notes > 0 && allowed && plural(notes, "pending note"),
  ].filter((part) => part && mode === "unblock");
  const ready = allowed && (text.trim() !== "" || waiting.length > 0);
  const showsAgent = mode === "unblock" && (choosing || Object.values(chosenAgent(choice)).some(Boolean));
  const edit = (draft: TaskView["drafts"][number]) => {
    setText(text ? `${text}\n\n${draft.text}` : draft.text);
    setDraftId(draft.id);
    write(draft.kind === "ask" ? "ask" : "unblock");
  };

  return (
    <Form
      aria-label="Write to the agent"
      className="flex shrink-0 flex-col gap-2 border-t px-4 py-3 md:px-6"
      onSubmit={() => send.mutate()}
    >
      <Drafts drafts={otherDrafts} onEdit={edit} />
      <Failure title="Not sent. The text is kept." error={send.error} />
      {showsAgent && (
        <div className="grid max-w-2xl grid-cols-3 gap-2 sm:gap-4">
          <AgentFields fields={choice} task={task} />
        </div>
      )}
      <div className="flex flex-col gap-1.5 rounded-lg border border-edge p-1.5 has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent">
        <textarea
          ref={box}
          aria-label={MODES[mode].name}
          aria-keyshortcuts="f"
          placeholder={MODES[mode].hint}
          className="field-sizing-content max-h-[35dvh] min-w-0 resize-none px-1.5 py-0.5 text-base outline-none placeholder:text-faint pointer-coarse:text-[1rem]"
          value={text}
          readOnly={send.isPending}
          onChange={(event) => {
            setText(event.target.value);
            send.reset();
          }}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        <div className="flex items-center gap-1.5">
          <Segments label="Send as" options={NAMES} value={mode} onChange={pick} />
          {mode === "unblock" && (
            <Button
              tone="quiet"
              icon={SlidersHorizontal}
              aria-label="Agent, model and effort"
              aria-expanded={showsAgent}
              onClick={() => setChoosing(!choosing)}
            />
          )}
          <span className="min-w-0 flex-1 truncate text-right text-faint text-xs max-sm:invisible">
            {waiting.length > 0 && `With ${waiting.join(" and ")}`}
          </span>
          <Button type="submit" tone={ready ? "primary" : "plain"} busy={send.isPending} disabled={!ready}>
            {MODES[mode].verb} <Kbd>{modEnter()}</Kbd>
          </Button>
        </div>
      </div>
      {waiting.length > 0 && (
        <p className="text-faint text-xs sm:hidden">Sent with {waiting.join(" and ")}.</p>
      )}
      {text && !allowed && (
        <p className="text-faint text-xs">
          {task.status === "working"
            ? `Kept here. Send it when this turn ends${getsNotesNow ? ", or save it as a note, which this turn will get" : ""}.`
            : "Kept here, but this task takes none now."}
        </p>
      )}
    </Form>
  );
}
