import type { Lines, Side } from "@lazy/core/changes/lines";
import { z } from "zod";
import { useKept } from "@/client/use-kept";
import { useOpenTask } from "@/tasks/open-task";

const draftShape = z.object({
  /** Of the pending comment that is being edited. */
  id: z.string().optional(),
  side: z.enum(["old", "new"]),
  commit: z.string(),
  /** The file's name in that commit, which a later rename must not change. */
  path: z.string(),
  /** The line that the form stands under. It stays put while the range is typed. */
  under: z.number(),
  from: z.number(),
  to: z.number(),
  text: z.string(),
});

export type LineDraft = z.infer<typeof draftShape>;

export type Place = Lines & { side: Side };

function parse(kept: string): LineDraft | null {
  try {
    return kept ? draftShape.parse(JSON.parse(kept)) : null;
  } catch {
    return null;
  }
}

/** The comment that is being written on a file. It outlives a reload. */
export function useLineDraft(file: string): [LineDraft | null, (draft: LineDraft | null) => void] {
  const [kept, keep] = useKept(`line-comment:${useOpenTask().task.id}:${file}`);
  return [parse(kept), (next) => keep(next ? JSON.stringify(next) : "")];
}
