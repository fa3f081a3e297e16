import type { Resolution } from "@lazy/core/tasks/raised-items";
import type { RaisedItemView } from "@lazy/core/tasks/views";
import { CircleCheck, Flag, MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/section";
import { TextForm } from "./text-form";

/** `option` is an offered answer that was picked. */
type Way = { resolution: Resolution; option?: string; goOn?: boolean };

function Answer({ item }: { item: RaisedItemView }) {
  const { task, which } = useOpenTask();
  const { raised, tasks } = useTRPCClient();
  const resolve = async (text: string, { resolution, option, goOn }: Way) => {
    const message = [option, text].filter(Boolean).join("\n\n");
    await raised.resolve.mutate({ project: task.project, item_id: item.id, resolution, message });
    // The answer is saved by now, and this form is about to go.
    if (goOn)
      await tasks.unblock
        .mutate({ ...which, feedback: "" })
        .catch((error) => toast.error(failureOf(error).message));
  };
  return (
    <TextForm<Way>
      keptAs={`answer:${item.id}`}
      label="Answer"
      placeholder={
        item.options.length
          ? "Pick an answer below, or write your own…"
          : "Your answer, or why you dismiss it…"
      }
      usual={{ resolution: "respond" }}
      send={resolve}
    >
      {({ hasText, busy, send }) => (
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
          <Button type="submit" tone={hasText ? "primary" : "plain"} busy={busy} disabled={!hasText}>
            Answer
          </Button>
          {item.blocking && task.actions.includes("unblock") && (
            <Button disabled={busy || !hasText} onClick={() => send({ resolution: "respond", goOn: true })}>
              Answer and continue
            </Button>
          )}
        </>
      )}
    </TextForm>
  );
}

function Outcome({ item }: { item: RaisedItemView }) {
  const { task } = useOpenTask();
  const note = task.comments.find(({ raised_item }) => raised_item === item.id);
  const delivery =
    note &&
    (note.delivered_in_turn ? `Read in turn ${note.delivered_in_turn}.` : "It goes with the next feedback.");
  return (
    <>
      {item.resolution && <Markdown text={item.resolution} />}
      <p className="text-faint text-xs first-letter:uppercase">
        {item.status === "responded" ? "answered" : item.status}{" "}
        {item.promoted_to && (
          <>
            to{" "}
            <Link className="link" href={taskPath(task.project, item.promoted_to)}>
              {item.promoted_to}
            </Link>{" "}
          </>
        )}
        by {item.resolved_by}. {delivery}
      </p>
    </>
  );
}

function Item({ item }: { item: RaisedItemView }) {
  const mayAnswer = useOpenTask().task.actions.includes("comment");
  const isOpen = item.status === "open";
  const Icon = !isOpen ? CircleCheck : item.blocking ? MessageCircleQuestion : Flag;
  return (
    <li aria-label={item.title} className="flex gap-2.5 px-3 py-2.5">
      <Icon className={isOpen && item.blocking ? "mt-0.75 text-accent" : "mt-0.75 text-faint"} />
      <div className="flex min-w-0 flex-1 flex-col gap-2">
        <div className="flex items-start justify-between gap-3">
          <h3 className="wrap-anywhere font-medium">{item.title}</h3>
          {isOpen && item.blocking && <Badge>Blocks accept</Badge>}
        </div>
        {isOpen && item.explanation && <Markdown text={item.explanation} />}
        {isOpen ? mayAnswer && <Answer item={item} /> : <Outcome item={item} />}
      </div>
    </li>
  );
}

export function RaisedItems(): ReactNode {
  const items = useOpenTask().task.raised_items;
  if (items.length === 0) return null;
  return (
    <Section title="Raised items">
      <ul className="rows">
        {items.map((item) => (
          <Item key={item.id} item={item} />
        ))}
      </ul>
    </Section>
  );
}
