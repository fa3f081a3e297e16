import type { SettingsView } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { usePlace } from "@/client/use-place";

export type Edit = {
  toml: string;
  /** The revision that it began from. */
  revision: number;
  isChanged: boolean;
  set(toml: string, revision?: number): void;
  discard(): void;
};

/** The Configuration as it is being edited. It outlives the page until it is saved or discarded. */
export function useEdit(saved: Pick<SettingsView, "toml" | "revision">): Edit {
  const [kept, keep] = useKept(`configuration:${usePlace().project}`);
  const { toml, revision }: typeof saved = kept ? JSON.parse(kept) : saved;
  return {
    toml,
    revision,
    isChanged: toml !== saved.toml,
    set: (next, from = revision) =>
      keep(next === saved.toml ? "" : JSON.stringify({ toml: next, revision: from })),
    discard: () => keep(""),
  };
}
