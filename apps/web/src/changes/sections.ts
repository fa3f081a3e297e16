import { type WalkthroughGroup, withFiles } from "@lazy/core/evidence/walkthrough";
import type { ChangedFile } from "@lazy/core/tasks/views";

/** A group of the walkthrough with its files. `start` is the first one's place among all files. */
export type Section = WalkthroughGroup & { files: ChangedFile[]; start: number };

/** In the whole diff, a child keeps its heading even if its files are all under its siblings'. */
export function sectionsOf(groups: WalkthroughGroup[], files: ChangedFile[], isWhole: boolean): Section[] {
  let next = 0;
  return withFiles(groups, files)
    .filter((group) => group.files.length > 0 || (isWhole && group.task))
    .map((group) => {
      next += group.files.length;
      return { ...group, start: next - group.files.length };
    });
}
