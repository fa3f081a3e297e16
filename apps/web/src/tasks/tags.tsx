import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";

export function Tags(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`tag:${task.id}`);
  const box = draft.bind("text");
  const add = useSend(draft, {
    send: (idempotency_key) => tasks.tag.mutate({ ...which, tag: box.value, idempotency_key }),
    onSettled: refresh,
  });
  const remove = useMutation({
    mutationFn: (tag: string) => tasks.untag.mutate({ ...which, tag }),
    onSettled: refresh,
  });
  const mayChange = task.actions.includes("comment");
  return (
    <Form className="flex flex-wrap items-center gap-1" onSubmit={() => add.send()}>
      {task.tags.map((tag) => (
        <Badge key={tag} title={tag}>
          <span className="max-w-32 truncate">{tag}</span>
          {mayChange && (
            <button
              type="button"
              aria-label={`Remove the tag ${tag}`}
              className="-m-1.5 p-1.5 hover:text-ink"
              onClick={() => remove.mutate(tag)}
            >
              <X className="size-3" />
            </button>
          )}
        </Badge>
      ))}
      {mayChange && (
        <input
          aria-label="Add a tag"
          placeholder="Add a tag…"
          required
          className="w-20 grow rounded-sm placeholder:text-faint pointer-coarse:text-[1rem]"
          {...box}
          {...VERBATIM}
        />
      )}
      <Failure error={add.error ?? remove.error} />
    </Form>
  );
}
