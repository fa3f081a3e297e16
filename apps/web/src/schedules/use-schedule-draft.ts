import type { ScheduleView } from "@lazy/core/schedules/views";
import { useEffect } from "react";
import { type Draft, useDraft } from "@/client/use-draft";

type Fields = Record<string, string | null | undefined>;

function fieldsOf({ name, cron, timezone, task }: ScheduleView): Fields {
  const { goal, prompt, type, parent, agent, model, effort, runner } = task;
  return {
    ...{ name, cron, timezone, goal, prompt, type, parent, agent, model, effort, runner },
    plan: task.plan ? "yes" : null,
    mode: task.review,
    gate: task.review_gate,
    auto_fix: task.review_auto_fix?.toString(),
  };
}

/** A schedule's form, whose untouched fields show what is saved. `version` is the one that the edit began from. */
export function useScheduleDraft(draftName: string, saved: ScheduleView | undefined, blank: Fields): Draft {
  const draft = useDraft(draftName);
  const untouched = saved ? fieldsOf(saved) : blank;
  useEffect(() => {
    if (saved && draft.key && !draft.typed("version")) draft.annotate({ version: String(saved.version) });
  });
  return {
    ...draft,
    typed: (field) => draft.typed(field) ?? untouched[field] ?? undefined,
    bind: (field, otherwise) => draft.bind(field, untouched[field] ?? otherwise),
  };
}
