import { TASK_TYPES } from "@lazy/core/tasks/views";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useRef } from "react";
import { AttachField } from "@/attachments/attach-control";
import { useAttachments } from "@/attachments/use-attachments";
import { usePageTarget } from "@/attachments/use-page-target";
import { type Project, useTRPC, useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { taskPath } from "@/client/use-place";
import { useSend } from "@/client/use-send";
import { PlanField } from "@/plans/plan-field";
import { chosenReview, ReviewFields } from "@/review/review-fields";
import { SendFailure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { AreaField, options, SelectField, TextField, VERBATIM } from "@/ui/field";
import { enterGoesToPrompt, Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { AgentFields, chosenAgent } from "./agent-fields";
import { ParentField } from "./parent-field";

export function NewTaskForm({ project }: { project: Project }): ReactNode {
  const client = useTRPCClient();
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const link = useSearchParams();
  const [linkedParent, linkedType] = [link.get("parent") ?? "", link.get("type") ?? ""];
  const fields = useDraft(
    ["new-task", project.name, linkedParent, linkedType && `+${linkedType}`].filter(Boolean).join(":"),
  );
  const { bind } = fields;
  const attachments = useAttachments(project.name, fields);
  usePageTarget(attachments.add);
  const isUploading = attachments.uploading.length > 0;
  const given = (name: string) => fields.typed(name) || undefined;
  const type = TASK_TYPES.find((known) => known === (given("type") ?? linkedType)) ?? "task";
  const parent = bind("parent", linkedParent);

  const open = useQuery(useTRPC().tasks.list.queryOptions({ project: project.name })).data;
  const parentTask = open?.find(({ code }) => code === parent.value.trim());
  // A child of a plan waits for its approval like the others.
  const planned = parentTask?.planning ? parentTask : null;

  // The task's page watches this mutation, and shows the reason if the start is refused.
  const start = useMutation(useTRPC().tasks.start.mutationOptions());
  const create = useSend(fields, {
    send: (idempotency_key, _then: "start" | "rest") =>
      client.tasks.create.mutate({
        idempotency_key,
        project: project.name,
        goal: given("goal") ?? "",
        prompt: given("prompt"),
        attachments: attachments.ids,
        code: given("code"),
        type,
        plan: !planned && Boolean(given("plan")),
        parent: parent.value.trim() || undefined,
        ...chosenAgent(fields),
        ...chosenReview(fields),
      }),
    onSent(task, then) {
      if (then === "start") start.mutate({ project: project.name, task: task.code });
      router.push(taskPath(project.name, (planned ?? task).code));
    },
  });
  const busy = create.busy || create.isSent;

  return (
    <Form
      ref={form}
      {...attachments.target}
      onKeyDownCapture={enterGoesToPrompt}
      className="-mt-3 flex flex-col gap-5"
      onSubmit={() => create.send(planned ? "rest" : "start")}
    >
      <TextField
        label="Goal"
        placeholder="What should be true when this is done?"
        readOnly={busy}
        autoFocus
        {...bind("goal")}
      />
      <AreaField
        label="Prompt"
        optional
        placeholder="Context, constraints, and how to check the result. Markdown works."
        className="max-h-[55dvh] min-h-44"
        readOnly={busy}
        {...bind("prompt")}
      />
      <AttachField attachments={attachments} />
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
        <AgentFields fields={fields} task={{ type }} parent={parentTask} />
        <ReviewFields fields={fields} />
        <SelectField label="Type" {...bind("type", linkedType)}>
          {options(TASK_TYPES)}
        </SelectField>
        <ParentField optional {...parent} />
        <TextField label="Code" optional placeholder="Made from the goal" {...VERBATIM} {...bind("code")} />
      </div>
      {!planned && <PlanField fields={fields} isCluster={type === "cluster"} />}
      <SendFailure error={create.error} />
      <div className="flex justify-end gap-2 border-t pt-4">
        {!planned && (
          <Button
            disabled={busy || isUploading}
            onClick={() => form.current?.reportValidity() && create.send("rest")}
          >
            Save to backlog
          </Button>
        )}
        <Button type="submit" tone="primary" busy={busy} disabled={isUploading}>
          {planned ? "Add to the plan" : given("plan") ? "Create and plan" : "Create and start"}{" "}
          <Kbd>{modEnter()}</Kbd>
        </Button>
      </div>
    </Form>
  );
}
