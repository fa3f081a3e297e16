import { REVIEW_VALUES } from "@lazy/core/review/choices";
import type { TaskView } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import type { Draft } from "@/client/use-draft";
import { options, SelectField } from "@/ui/field";

type Chosen = { review?: string | null; review_gate?: string | null; review_auto_fix?: boolean | null };

/** An untouched field changes nothing, and an emptied one goes back to inheriting. */
export function chosenReview({ typed }: Draft): Chosen {
  const chosen = (name: string) => (typed(name) === "" ? null : typed(name));
  const fix = chosen("auto_fix");
  return {
    review: chosen("mode"),
    review_gate: chosen("gate"),
    review_auto_fix: fix == null ? fix : fix === "true",
  };
}

const LABELS = { mode: "Review", gate: "Review gate", auto_fix: "Auto-fix" } as const;

/** Three cells of a grid. */
export function ReviewFields({
  fields,
  current,
}: {
  fields: Draft;
  current?: TaskView["review"];
}): ReactNode {
  return (Object.keys(LABELS) as (keyof typeof LABELS)[]).map((key) => {
    const isOwn = current?.[key].source === "task";
    return (
      <SelectField
        key={key}
        label={LABELS[key]}
        {...fields.bind(key, isOwn ? String(current[key].value) : "")}
      >
        <option value="">{current && !isOwn ? `Inherit (${current[key].value})` : "Inherit"}</option>
        {options(REVIEW_VALUES[key].map(String))}
      </SelectField>
    );
  });
}
