import { TASK_TYPES } from "@lazy/core/tasks/views";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { useKeptFields } from "@/client/use-kept-fields";
import { chosenReview, ReviewFields } from "@/review/review-fields";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { AreaField, options, SelectField, TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { AgentFields, chosenAgent } from "./agent-fields";
import { useOpenTask } from "./open-task";

export function EditDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const fields = useKeptFields(`edit:${task.id}`);
  const { typed, bind } = fields;
  const finish = () => {
    fields.clear();
    onClose();
  };
  const edit = useMutation(useTRPC().tasks.edit.mutationOptions({ onSuccess: finish, onSettled: refresh }));
  const type = TASK_TYPES.find((known) => known === typed("type"));
  // Only what was touched is sent, so that it overwrites nobody else's edit.
  const change = {
    goal: typed("goal"),
    prompt: typed("prompt"),
    type,
    ...chosenAgent(fields),
    ...chosenReview(fields),
  };
  const isChanged = Object.values(change).some((value) => value !== undefined);
  return (
    <Dialog title="Edit this task" description="Changes count from its next turn." onClose={onClose}>
      <Form onSubmit={() => edit.mutate({ ...which, ...change })}>
        <TextField label="Goal" {...bind("goal", task.goal)} />
        <AreaField label="Prompt" optional className="max-h-60 min-h-28" {...bind("prompt", task.prompt)} />
        <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
          <AgentFields fields={fields} task={{ ...task, type: type ?? task.type }} />
          <ReviewFields fields={fields} current={task.review} />
          <SelectField label="Type" {...bind("type", task.type)}>
            {options(TASK_TYPES)}
          </SelectField>
        </div>
        <Failure error={edit.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={finish}>{isChanged ? "Discard changes" : "Cancel"}</Button>
          <Button type="submit" tone="primary" busy={edit.isPending} disabled={!isChanged}>
            Save
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
