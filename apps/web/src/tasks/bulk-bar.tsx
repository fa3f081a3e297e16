import { isParked } from "@lazy/core/tasks/statuses";
import type { TaskSummary } from "@lazy/core/tasks/views";
import { nameSome } from "@lazy/core/text/name-some";
import { plural } from "@lazy/core/text/plural";
import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { newKey } from "@/client/draft-store";
import { failureOf } from "@/client/failure";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useAcceptTogether } from "@/queue/accept-together";
import { Button } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { Dialog } from "@/ui/dialog";
import { AreaField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { ParentField } from "./parent-field";

const DONE = { Start: "Started", Move: "Moved", Tag: "Tagged", Close: "Closed" };
type Verb = keyof typeof DONE;

type Props = { project: string; tasks: TaskSummary[]; keepOnly: (ids: string[]) => void };

/** Accepts the selected tasks together, or acts on each in turn. Those that refuse stay selected, with their reasons. */
export function BulkBar({ project, tasks, keepOnly }: Props): ReactNode {
  const api = useTRPCClient().tasks;
  const acceptTogether = useAcceptTogether();
  const [asking, ask] = useState<Verb | null>(null);
  const draft = useDraft(`bulk:${project}:${asking}`);
  const typed = draft.bind("text");
  const text = typed.value;
  const run = useMutation({
    async mutationFn(verb: Verb) {
      const refused: { id: string; message: string }[] = [];
      // Not the draft's key: the same text may be sent to the same task again, after it has been reopened or
      // moved.
      const key = newKey();
      for (const { id } of tasks) {
        const which = { project, task: id, idempotency_key: `${key} ${id}` };
        const calls = {
          Start: () => api.start.mutate(which),
          Move: () => api.reparent.mutate({ ...which, parent: text }),
          Tag: () => api.tag.mutate({ ...which, tag: text }),
          Close: () => api.close.mutate({ ...which, reason: text }),
        };
        await calls[verb]().catch((error: unknown) =>
          refused.push({ id, message: failureOf(error).message }),
        );
      }
      if (refused.length < tasks.length)
        toast(`${DONE[verb]} ${plural(tasks.length - refused.length, "task")}.`);
      if (!refused.length) draft.clear();
      keepOnly(refused.map(({ id }) => id));
      ask(null);
      return refused;
    },
  });
  if (tasks.length === 0) return null;
  const refused = run.data?.filter(({ id }) => tasks.some((task) => task.id === id)) ?? [];
  const queued = tasks.flatMap(({ code, status }) => (status === "merging" ? code : []));
  const count = plural(tasks.length, "task");
  return (
    <section
      aria-label="Selection"
      className="sticky bottom-3 z-20 mx-auto mt-3 flex w-fit max-w-[min(50rem,95%)] flex-col gap-2 rounded-xl border bg-panel p-2 shadow-lg"
    >
      {refused.length > 0 && (
        <div className="max-h-40 overflow-y-auto">
          <Callout tone="error">
            <Points points={refused.map(({ message }) => message)} />
          </Callout>
        </div>
      )}
      <div className="flex flex-wrap items-center justify-center gap-1.5">
        <span className="px-2 font-medium max-sm:-order-2 max-sm:grow max-sm:basis-3/4">
          {tasks.length} selected
        </span>
        {tasks.some(({ status }) => isParked(status)) && (
          <Button hotkey="shift+a" onClick={() => acceptTogether({ selected: tasks, onQueued: keepOnly })}>
            Accept selected
          </Button>
        )}
        {tasks.some(({ status }) => status === "backlog") && (
          <Button hotkey="shift+b" busy={run.isPending && !asking} onClick={() => run.mutate("Start")}>
            Start
          </Button>
        )}
        <Button hotkey="shift+m" onClick={() => ask("Move")}>
          Move
        </Button>
        <Button hotkey="shift+t" onClick={() => ask("Tag")}>
          Tag
        </Button>
        <Button hotkey="shift+c" onClick={() => ask("Close")}>
          Close
        </Button>
        <Button
          tone="quiet"
          icon={X}
          aria-label="Clear the selection"
          className="max-sm:-order-1"
          onClick={() => keepOnly([])}
        />
      </div>
      {asking && (
        <Dialog
          title={`${asking} ${count}`}
          description={tasks
            .map(({ code }) => code)
            .slice(0, 20)
            .join(", ")}
          onClose={() => ask(null)}
        >
          <Form onSubmit={() => run.mutate(asking)}>
            {asking === "Move" && <ParentField except={tasks.map(({ id }) => id)} {...typed} />}
            {asking === "Tag" && <TextField label="Tag" {...VERBATIM} {...typed} />}
            {asking === "Close" && queued.length > 0 && (
              <Callout tone="warning">Closing takes {nameSome(queued)} out of the landing queue.</Callout>
            )}
            {asking === "Close" && (
              <AreaField label="Reason" optional className="max-h-60 min-h-20" {...typed} />
            )}
            <div className="flex justify-end gap-2">
              <Button onClick={() => ask(null)}>Cancel</Button>
              <Button type="submit" tone={asking === "Close" ? "danger" : "primary"} busy={run.isPending}>
                {asking} {count}
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </section>
  );
}
