import { pointerChange } from "@lazy/core/changes/lfs-pointer";
import { IMAGE_NAME } from "@lazy/core/changes/views";
import { describeSize } from "@lazy/core/text/size";
import type { ReactNode } from "react";
import { FileImage } from "./file-image";
import type { FileDiff } from "./review-context";

/** Explains the patch of an LFS pointer. The patch stays below, so that it can be commented on. */
export function LfsChange({ patch, ...diff }: FileDiff & { patch: string }): ReactNode {
  const change = pointerChange(patch);
  if (!change) return null;
  const sizes = [change.before, change.after].flatMap((object) => (object ? describeSize(object.size) : []));
  return (
    <div className="border-b">
      {IMAGE_NAME.test(diff.file.path) && <FileImage {...diff} />}
      <p className="px-3 py-2.5 text-soft">Stored in Git LFS: {sizes.join(" → ")}. Its pointer is below.</p>
    </div>
  );
}
