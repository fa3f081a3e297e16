import type { ChangeEvent } from "react";
import { useKept } from "./use-kept";

export type KeptFields = {
  /** What was typed, even if that is nothing; undefined while the field is untouched. */
  typed(name: string): string | undefined;
  bind(
    name: string,
    untouched?: string,
  ): { value: string; onChange(event: ChangeEvent<{ value: string }>): void };
  clear(): void;
};

/** A form's fields, which outlive the page. */
export function useKeptFields(name: string): KeptFields {
  const [kept, keep] = useKept(name);
  const fields = new URLSearchParams(kept);
  return {
    typed: (field) => fields.get(field) ?? undefined,
    bind: (field, untouched = "") => ({
      value: fields.get(field) ?? untouched,
      onChange(event) {
        fields.set(field, event.target.value);
        keep(fields.toString());
      },
    }),
    clear: () => keep(""),
  };
}
