import { ANSWERED } from "@lazy/core/tasks/raised-items";
import type { RaisedItemView } from "@lazy/core/tasks/views";
import { useMutation } from "@tanstack/react-query";
import { CircleCheck, Flag, MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { offersUnblock } from "@/queue/queued";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { Link } from "@/ui/link";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/section";
import { AnswerForm } from "./answer-form";

/** An answer is only a note until an unblock delivers it, so the button for that stays in view. */
function UnreadAnswers() {
  const { task, which, refresh } = useOpenTask();
  const goOn = useMutation(useTRPC().tasks.unblock.mutationOptions({ onSettled: refresh }));
  const waiting = new Set(task.comments.map((note) => note.delivered_in_turn === null && note.raised_item));
  const { length } = task.raised_items.filter(
    ({ id, status }) => waiting.has(id) && ANSWERED.includes(status),
  );
  if (length === 0 || !offersUnblock(task)) return null;
  return (
    <>
      <Callout
        tone="info"
        action={
          <Button
            tone="primary"
            hotkey="g"
            busy={goOn.isPending}
            onClick={() => goOn.mutate({ ...which, feedback: "", plan: task.planning })}
          >
            Send and continue
          </Button>
        }
      >
        The agent has not heard {length === 1 ? "this answer" : `${length} answers`} yet.
      </Callout>
      <Failure error={goOn.error} />
    </>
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
        {!isOpen && <Outcome item={item} />}
        {mayAnswer && <AnswerForm item={item} />}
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
      <UnreadAnswers />
    </Section>
  );
}
