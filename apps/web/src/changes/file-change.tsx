import { hunksOf } from "@lazy/core/changes/lines";
import { flagsOfFiles } from "@lazy/core/evidence/flags";
import { neutralise } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import clsx from "clsx";
import { ChevronRight, MessageSquarePlus } from "lucide-react";
import { Collapsible } from "radix-ui";
import { type ReactNode, useRef } from "react";
import { Approve } from "@/review/protected-files";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { CopyButton } from "@/ui/copy";
import { fileNotes } from "./file-notes";
import { FilePatch, type ShownPatch } from "./file-patch";
import { FlagBadges } from "./flag-badges";
import { LineCounts } from "./line-counts";
import { type FileDiff, useReview } from "./review-context";
import { useRemarks } from "./use-remarks";
import { ViewedTick } from "./viewed-tick";

const CONTEXT_LINES = 3;

type Props = FileDiff & { isCurrent: boolean; isFirst: boolean };

/** `isCurrent`: the keyboard shortcuts act on this file. `isFirst`: the page opened on this file. */
export function FileChange({ isCurrent, isFirst, ...diff }: Props): ReactNode {
  const { file } = diff;
  const { task } = useOpenTask();
  const review = useReview();
  const remarks = useRemarks(diff);
  const shownPatch = useRef<ShownPatch>(null);
  // An approval covers the task's whole current change, so a partial diff does not offer it.
  const isWhole = diff.base === task.base && diff.head === task.head;
  const guarded = task.protected_files.filter(
    ({ path }) => isWhole && (path === file.path || path === file.old_path),
  );
  const isOpen = review.isOpen(file);

  function commentOnFirstChange() {
    const side = file.change === "deleted" ? "old" : "new";
    const { start = 1, count = 1 } = hunksOf(shownPatch.current?.() ?? "")[0]?.[side] ?? {};
    const line = start > 1 ? start + Math.min(CONTEXT_LINES, count - 1) : 1;
    review.setOpen(file, true);
    remarks.select?.(remarks.selected ?? { side, from: line, to: line });
  }

  return (
    <Collapsible.Root open={isOpen} onOpenChange={(open) => review.setOpen(file, open)} asChild>
      <section
        aria-label={file.path}
        data-current={isCurrent || undefined}
        className={clsx("overflow-clip border-y sm:rounded-lg sm:border", isCurrent && "sm:border-accent/50")}
      >
        <header className="sticky top-0 z-10 flex items-center gap-x-1 bg-inset py-1 pr-1 pl-2.5">
          <Collapsible.Trigger className="group flex min-h-7 min-w-0 flex-1 items-center gap-2 text-left">
            <ChevronRight className="text-faint transition-transform group-aria-expanded:rotate-90" />
            <span className="flex min-w-0 flex-wrap items-center gap-x-2">
              <code className="wrap-anywhere font-medium text-xs">
                {file.change === "renamed" && (
                  <span className="font-normal text-faint">{neutralise(file.old_path ?? "")} → </span>
                )}
                {neutralise(file.path)}
              </code>
              {fileNotes(file).map((note) => (
                <Badge key={note}>{note}</Badge>
              ))}
              <FlagBadges flags={flagsOfFiles(task.evidence.flags, [file])} />
              {!isOpen && remarks.all.length > 0 && <Badge>{plural(remarks.all.length, "remark")}</Badge>}
            </span>
          </Collapsible.Trigger>
          {guarded.length > 0 && <Approve files={guarded}>Approve</Approve>}
          <span className="flex items-center gap-1 pl-1 max-sm:hidden">
            {!file.binary && <LineCounts {...file} />}
            <CopyButton what="path" text={file.path} />
          </span>
          {remarks.select && !file.binary && (
            <Button
              tone="quiet"
              icon={MessageSquarePlus}
              aria-label="Comment on this file"
              title="Comment. Or click a line's number, or drag over several."
              data-comment
              onClick={commentOnFirstChange}
            />
          )}
          <ViewedTick files={[file]}>Viewed</ViewedTick>
        </header>
        <Collapsible.Content className="border-t">
          <FilePatch {...diff} isFirst={isFirst} remarks={remarks} ref={shownPatch} />
        </Collapsible.Content>
      </section>
    </Collapsible.Root>
  );
}
