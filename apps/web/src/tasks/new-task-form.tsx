import { EFFORTS } from "@lazy/core/settings/agents";
import { TASK_TYPES } from "@lazy/core/tasks/views";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ChangeEvent, type ReactNode, useRef } from "react";
import { type Project, useTRPC, useTRPCClient } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { taskPath } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { AreaField, SelectField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";

function options(values: readonly string[]) {
  return values.map((value) => <option key={value}>{value}</option>);
}

export function NewTaskForm({ project }: { project: Project }): ReactNode {
  const client = useTRPCClient();
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const [kept, keep] = useKept(`new-task:${project.name}`);
  const fields = new URLSearchParams(kept);
  const given = (name: string) => fields.get(name) || undefined;
  const bind = (name: string) => ({
    value: given(name) ?? "",
    onChange: (event: ChangeEvent<{ value: string }>) => {
      fields.set(name, event.target.value);
      keep(fields.toString());
    },
  });
  const chosenAgent = project.agents.find(({ name }) => name === given("agent"));
  const agent = chosenAgent ?? project.agents.find(({ name }) => name === project.default_agent);

  // The task's page follows this mutation, and says why if the start is refused.
  const start = useMutation(useTRPC().tasks.start.mutationOptions());
  const create = useMutation({
    mutationFn: (_then: "start" | "rest") =>
      client.tasks.create.mutate({
        project: project.name,
        goal: given("goal") ?? "",
        prompt: given("prompt"),
        code: given("code"),
        type: TASK_TYPES.find((type) => type === given("type")),
        agent: chosenAgent?.name,
        model: given("model"),
        effort: EFFORTS.find((effort) => effort === given("effort")),
      }),
    onSuccess: (task, then) => {
      keep("");
      if (then === "start") start.mutate({ project: project.name, task: task.code });
      router.push(taskPath(project.name, task.code));
    },
  });
  const busy = create.isPending || create.isSuccess;

  return (
    <Form ref={form} className="-mt-3 flex flex-col gap-5" onSubmit={() => create.mutate("start")}>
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
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
        <SelectField label="Agent" title={agent?.description} {...bind("agent")}>
          <option value="">Default ({project.default_agent})</option>
          {options(project.agents.map(({ name }) => name))}
        </SelectField>
        <TextField
          label="Model"
          optional
          placeholder={agent?.model ?? "The agent's own"}
          {...VERBATIM}
          {...bind("model")}
        />
        <SelectField label="Effort" {...bind("effort")}>
          <option value="">Default{agent && ` (${agent.effort})`}</option>
          {options(EFFORTS)}
        </SelectField>
        <SelectField label="Type" {...bind("type")}>
          {options(TASK_TYPES)}
        </SelectField>
        <div className="col-span-2">
          <TextField
            label="Code"
            optional
            placeholder="Made from the goal; it names the branch"
            {...VERBATIM}
            {...bind("code")}
          />
        </div>
      </div>
      <Failure error={create.error} />
      <div className="flex justify-end gap-2 border-t pt-4">
        <Button disabled={busy} onClick={() => form.current?.reportValidity() && create.mutate("rest")}>
          Save to backlog
        </Button>
        <Button type="submit" tone="primary" busy={busy}>
          Create and start <Kbd>{modEnter()}</Kbd>
        </Button>
      </div>
    </Form>
  );
}
