import type { ScheduleView } from "@lazy/core/schedules/views";
import { codeFromGoal } from "@lazy/core/tasks/codes";
import { TASK_TYPES } from "@lazy/core/tasks/views";
import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AttachField } from "@/attachments/attach-control";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { useSend } from "@/client/use-send";
import { PlanField } from "@/plans/plan-field";
import { chosenReview, ReviewFields } from "@/review/review-fields";
import { SendFailure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { AgentFields, chosenAgent } from "@/tasks/agent-fields";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { AreaField, options, SelectField, TextField, VERBATIM } from "@/ui/field";
import { enterGoesToPrompt, Form } from "@/ui/form";
import { Kbd, modEnter } from "@/ui/keys";
import { TimingFields, USUAL_TIMES } from "./timing-fields";
import { useScheduleDraft } from "./use-schedule-draft";
import { useScheduleFiles } from "./use-schedule-files";

/** `name` is that of the schedule to edit, and `saved` that schedule while it exists. */
type Props = { project: string; name: string | null; saved: ScheduleView | undefined };

export function ScheduleForm({ project, name, saved }: Props): ReactNode {
  const { schedules } = useTRPCClient();
  const router = useRouter();
  const queries = useQueryClient();
  const listed = useTRPC().schedules.list.queryFilter({ project });
  const blank = {
    name,
    cron: USUAL_TIMES["Every night"],
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const fields = useScheduleDraft(`schedule:${project}:${name ?? ""}`, saved, blank);
  const text = (field: string) => fields.typed(field) ?? "";
  const type = TASK_TYPES.find((known) => known === text("type")) ?? "task";
  const seen = Number(text("version")) || saved?.version;
  const attachments = useScheduleFiles(project, fields, saved);
  const isUploading = attachments.uploading.length > 0;
  const leave = () => router.push(`/${project}/schedules`);
  const save = useSend(fields, {
    send: (idempotency_key) =>
      schedules.save.mutate({
        ...saved?.task,
        ...{ idempotency_key, project, type, replace: saved !== undefined, seen_version: seen },
        ...{ goal: text("goal"), prompt: text("prompt"), cron: text("cron"), timezone: text("timezone") },
        name: text("name") || codeFromGoal(text("goal")),
        parent: text("parent").trim() || undefined,
        attachments: attachments.ids,
        plan: Boolean(text("plan")),
        ...chosenAgent(fields),
        ...chosenReview(fields),
      }),
    onSent: leave,
    onSettled: () => queries.invalidateQueries(listed),
  });
  const busy = save.busy || save.isSent;
  const me = useMe();
  return (
    <Form
      {...attachments.target}
      onKeyDownCapture={enterGoesToPrompt}
      className="-mt-3 flex flex-col gap-5"
      onSubmit={() => save.send()}
    >
      {name && !saved && (
        <Callout tone="warning">There is no schedule {name} now. Saving makes a new one.</Callout>
      )}
      {saved && saved.owner !== me.email && (
        <Callout tone="info">
          This is {saved.owner_name}'s schedule. Once you save it, it runs in your name and on your key.
        </Callout>
      )}
      <TextField
        label="Goal"
        placeholder="What should each run do?"
        readOnly={busy}
        autoFocus
        {...fields.bind("goal")}
      />
      <AreaField
        label="Prompt"
        optional
        placeholder="Context, constraints, and how to check the result. Markdown works."
        className="max-h-[45dvh] min-h-28"
        readOnly={busy}
        {...fields.bind("prompt")}
      />
      <AttachField attachments={attachments} />
      <TimingFields fields={fields} />
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
        <AgentFields fields={fields} task={{ type }} />
        <ReviewFields fields={fields} />
        <SelectField label="Type" {...fields.bind("type")}>
          {options(TASK_TYPES)}
        </SelectField>
        <TextField
          label="Branch"
          optional
          placeholder="The default branch"
          {...VERBATIM}
          {...fields.bind("parent")}
        />
        {!name && (
          <TextField
            label="Name"
            optional
            placeholder="Made from the goal"
            {...VERBATIM}
            {...fields.bind("name")}
          />
        )}
      </div>
      <PlanField fields={fields} isCluster={type === "cluster"} />
      {saved && seen !== saved.version && !busy && (
        <Callout
          tone="warning"
          title={`${saved.owner_name} has saved this schedule since you began:`}
          action={
            <div className="ml-auto flex gap-2">
              <Button onClick={fields.clear}>Take theirs</Button>
              <Button onClick={() => fields.set({ version: String(saved.version) })}>Keep mine</Button>
            </div>
          }
        >
          {[saved.task.goal, saved.task.prompt, `${saved.when} (${saved.timezone})`]
            .filter(Boolean)
            .join("\n")}
        </Callout>
      )}
      <SendFailure error={save.error} />
      <div className="flex justify-end gap-2 border-t pt-4">
        <Button
          disabled={busy}
          onClick={() => {
            fields.clear();
            leave();
          }}
        >
          {fields.key ? "Discard" : "Cancel"}
        </Button>
        <Button type="submit" tone="primary" busy={busy} disabled={isUploading}>
          Save schedule <Kbd>{modEnter()}</Kbd>
        </Button>
      </div>
    </Form>
  );
}
