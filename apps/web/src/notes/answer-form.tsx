import type { Resolution } from "@lazy/core/tasks/raised-items";
import type { RaisedItemView } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { offersUnblock } from "@/queue/queued";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { TextForm } from "./text-form";

/** `option` is an offered answer that was picked. */
type Answer = { resolution: Resolution; option?: string; goOn?: boolean };
type Buttons = { hasText: boolean; busy: boolean; send(how: Answer): void };

function Choices({ item, hasText, busy, send }: Buttons & { item: RaisedItemView }) {
  return (
    <>
      {item.options.length > 0 && (
        <div className="flex basis-full flex-wrap gap-2">
          {[...new Set(item.options)].map((option) => (
            <button
              key={option}
              type="button"
              disabled={busy}
              className="wrap-anywhere rounded-md border border-accent/30 bg-accent/6 px-2.5 py-1 text-left font-medium hover:bg-accent/12 pointer-coarse:py-2"
              onClick={() => send({ resolution: "respond", option })}
            >
              {option}
            </button>
          ))}
        </div>
      )}
      <Button tone="quiet" disabled={busy} onClick={() => send({ resolution: "promote" })}>
        Make it a task
      </Button>
      <Button
        tone="quiet"
        disabled={busy}
        onClick={() => send({ resolution: hasText ? "dismiss" : "acknowledge" })}
      >
        {hasText ? "Dismiss" : "Acknowledge"}
      </Button>
    </>
  );
}

/** If someone else resolves the item first, what was typed stays, and can go as a note. */
export function AnswerForm({ item }: { item: RaisedItemView }): ReactNode {
  const { task, which } = useOpenTask();
  const { raised, tasks } = useTRPCClient();
  const draft = useDraft(`answer:${item.id}`);
  const isOpen = item.status === "open";
  if (!isOpen && !draft.key) return null;

  async function answer(text: string, idempotency_key: string, { resolution, option, goOn }: Answer) {
    const words = [isOpen ? option : `More on "${item.title}":`, text];
    const sent = { message: words.filter(Boolean).join("\n\n"), idempotency_key };
    if (isOpen) await raised.resolve.mutate({ project: task.project, item_id: item.id, resolution, ...sent });
    else await tasks.comment.mutate({ ...which, ...sent });
    // The answer is already saved, and this form is about to unmount.
    if (goOn)
      await tasks.unblock
        .mutate({
          ...which,
          feedback: "",
          plan: task.planning,
          idempotency_key: `${idempotency_key} continue`,
        })
        .catch((error) => toast.error(failureOf(error).message));
  }
  const mayGoOn = offersUnblock(task);
  return (
    <TextForm<Answer>
      draft={draft}
      label="Answer"
      placeholder={
        item.options.length
          ? "Pick an answer below, or write your own…"
          : "Your answer, or why you dismiss it…"
      }
      usual={{ resolution: "respond" }}
      send={answer}
    >
      {({ hasText, busy, send }) => (
        <>
          {isOpen ? (
            <Choices {...{ item, hasText, busy, send }} />
          ) : (
            <>
              <p className="flex-1 basis-48 text-faint text-xs">
                {!busy && "Not sent: this item was resolved first."}
              </p>
              <Button tone="quiet" disabled={busy} onClick={draft.clear}>
                Discard
              </Button>
            </>
          )}
          <Button
            type="submit"
            tone={hasText && !mayGoOn ? "primary" : "plain"}
            busy={busy}
            disabled={!hasText}
          >
            {isOpen ? "Answer" : "Save as a note"}
          </Button>
          {mayGoOn && (
            <Button
              tone={hasText ? "primary" : "plain"}
              disabled={busy || !hasText}
              onClick={() => send({ resolution: "respond", goOn: true })}
            >
              {isOpen ? "Answer" : "Save"} and continue
            </Button>
          )}
        </>
      )}
    </TextForm>
  );
}
