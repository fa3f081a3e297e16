import { TASK_TYPES } from "@lazy/core/tasks/views";
import type { ChangeEvent, ReactNode } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { chosenReview, ReviewFields } from "@/review/review-fields";
import { SendFailure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { Dialog, DialogFooter } from "@/ui/dialog";
import { AreaField, options, SelectField, TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { SCROLLS } from "@/ui/scrolls";
import { AgentFields, chosenAgent } from "./agent-fields";
import { useOpenTask } from "./open-task";

type Text = "goal" | "prompt";

export function EditDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`edit:${task.id}`);
  const { typed } = draft;
  const beganFrom = (field: Text) => typed(`${field} before`) ?? "";
  const isStale = (field: Text) =>
    typed(field) !== undefined && ![beganFrom(field), typed(field)].includes(task[field]);
  const write = (field: Text, text: string | undefined, from: string) =>
    draft.set({ [field]: text, [`${field} before`]: text === undefined ? undefined : from });
  const bind = (field: Text) => ({
    value: typed(field) ?? task[field],
    onChange: ({ target: { value } }: ChangeEvent<{ value: string }>) =>
      write(
        field,
        value === task[field] ? undefined : value,
        isStale(field) ? beganFrom(field) : task[field],
      ),
  });

  const type = TASK_TYPES.find((known) => known === typed("type"));
  // Only what was touched is sent, so that it overwrites nobody else's edit.
  const change = {
    goal: typed("goal"),
    prompt: typed("prompt"),
    type,
    ...chosenAgent(draft),
    ...chosenReview(draft),
  };
  const isChanged = Object.values(change).some((value) => value !== undefined);
  const expected = { goal: beganFrom("goal"), prompt: beganFrom("prompt") };
  const edit = useSend(draft, {
    send: (idempotency_key) => tasks.edit.mutate({ ...which, ...change, expected, idempotency_key }),
    onSent: onClose,
    onSettled: refresh,
  });

  const theirs = (field: Text) =>
    isStale(field) && (
      <Callout
        tone="warning"
        title={`Someone else has changed the ${field} to:`}
        action={
          <div className="ml-auto flex gap-2">
            <Button onClick={() => write(field, undefined, "")}>Take theirs</Button>
            <Button onClick={() => write(field, typed(field), task[field])}>Keep mine</Button>
          </div>
        }
      >
        <div className="max-h-32 overflow-y-auto" {...SCROLLS}>
          {task[field] || "(nothing)"}
        </div>
      </Callout>
    );
  const discard = () => {
    draft.clear();
    onClose();
  };
  return (
    <Dialog title="Edit this task" description="Changes count from its next turn." onClose={onClose}>
      <Form onSubmit={() => edit.send()}>
        <TextField label="Goal" readOnly={edit.busy} {...bind("goal")} />
        {theirs("goal")}
        <AreaField
          label="Prompt"
          optional
          className="max-h-60 min-h-28"
          readOnly={edit.busy}
          {...bind("prompt")}
        />
        {theirs("prompt")}
        <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
          <AgentFields fields={draft} task={{ ...task, type: type ?? task.type }} />
          <ReviewFields fields={draft} current={task.review} />
          <SelectField label="Type" {...draft.bind("type", task.type)}>
            {options(TASK_TYPES)}
          </SelectField>
        </div>
        <DialogFooter above={<SendFailure error={edit.error} />}>
          <Button type="submit" tone="primary" busy={edit.busy} disabled={!isChanged}>
            Save
          </Button>
          <Button onClick={discard}>{isChanged ? "Discard changes" : "Cancel"}</Button>
        </DialogFooter>
      </Form>
    </Dialog>
  );
}
