import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { useOpenTask } from "./open-task";

export function Tags(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const [typed, setTyped] = useState("");
  const change = useMutation({
    mutationFn: ([action, tag]: ["tag" | "untag", string]) => tasks[action].mutate({ ...which, tag }),
    onSuccess: (_task, [action]) => action === "tag" && setTyped(""),
    onSettled: refresh,
  });
  const mayChange = task.actions.includes("comment");
  return (
    <Form className="flex flex-wrap items-center gap-1" onSubmit={() => change.mutate(["tag", typed])}>
      {task.tags.map((tag) => (
        <Badge key={tag} title={tag}>
          <span className="max-w-32 truncate">{tag}</span>
          {mayChange && (
            <button
              type="button"
              aria-label={`Remove the tag ${tag}`}
              className="-m-1.5 p-1.5 hover:text-ink"
              onClick={() => change.mutate(["untag", tag])}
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
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          {...VERBATIM}
        />
      )}
      <Failure error={change.error} />
    </Form>
  );
}
