import type { ChangedFile } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { useReview } from "./review-context";

/** The tick of one file, or of all in a group. Nothing for someone who may only read. */
export function ViewedTick({ files, children }: { files: ChangedFile[]; children: ReactNode }): ReactNode {
  const { isViewed, setViewed } = useReview();
  if (useOpenTask().task.actions.length === 0) return null;
  const count = files.filter(isViewed).length;
  return (
    <label className="flex h-7 shrink-0 cursor-pointer items-center gap-1.5 rounded-md px-2 text-soft text-xs pointer-coarse:h-9 hover:bg-hover">
      <input
        ref={(box) => {
          if (box) box.indeterminate = count > 0 && count < files.length;
        }}
        type="checkbox"
        className="size-3.5 accent-accent-fill"
        checked={count === files.length}
        onChange={({ target }) => setViewed(files, target.checked)}
      />
      {children}
    </label>
  );
}
