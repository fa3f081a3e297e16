import type { ScheduleView } from "@lazy/core/schedules/views";
import { type Attachments, useAttachments } from "@/attachments/use-attachments";
import { usePageTarget } from "@/attachments/use-page-target";
import type { Draft } from "@/client/use-draft";

/** The files that a schedule has, less those that this edit removes, and the new ones. */
export function useScheduleFiles(
  project: string,
  fields: Draft,
  saved: ScheduleView | undefined,
): Attachments {
  const removed = fields.typed("removed")?.split(" ") ?? [];
  const kept = saved?.attachments.filter(({ id }) => !removed.includes(id)) ?? [];
  const added = useAttachments(project, fields, kept.length);
  usePageTarget(added.add);
  const files = [...kept.filter(({ id }) => !added.ids.includes(id)), ...added.files];
  return {
    ...added,
    files,
    ids: files.map(({ id }) => id),
    remove(ids) {
      added.remove(ids);
      fields.set({ removed: [...removed, ...ids].join(" ") });
    },
  };
}
