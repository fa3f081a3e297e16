import type { ChangedFile } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { FileDiff, ListTree } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { usePreference } from "@/client/use-preference";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";
import { EmptyState } from "@/ui/empty-state";
import { useKey } from "@/ui/keys";
import { Segments } from "@/ui/segments";
import { useMedia } from "@/ui/use-media";
import { fileAnchor } from "./file-anchor";
import { FileStream, type GoToFile } from "./file-stream";
import { FileTree } from "./file-tree";
import { LineCounts, totalOf } from "./line-counts";
import { ReviewContext } from "./review-context";
import { ScopeSelect } from "./scope-select";
import { sectionsOf } from "./sections";
import { useReviewState } from "./use-review-state";

/** The walkthrough is the default, and `?by-file` the address of the plain list. */
function showByFile(isByFile: boolean): void {
  const kept = location.search
    .slice(1)
    .split("&")
    .filter((part) => part && !part.startsWith("by-"));
  const search = [...kept, ...(isByFile ? ["by-file"] : [])].join("&");
  history.replaceState(null, "", location.pathname + (search && `?${search}`));
}

export function Files({
  base,
  head,
  files: changed,
  isWhole,
  onUse,
}: {
  base: string;
  head: string;
  files: ChangedFile[];
  /** These are all of the task's changes, not those of some turns. */
  isWhole: boolean;
  /** Called when the reader scrolls or points in the diff. */
  onUse: () => void;
}): ReactNode {
  const { task } = useOpenTask();
  const { walkthrough } = task.evidence;
  const isByFile = useSearchParams().has("by-file") || walkthrough.length === 0;
  const [sections, files] = useMemo(() => {
    const all = isByFile ? [] : sectionsOf(walkthrough, changed, isWhole);
    return [all, isByFile ? changed : all.flatMap((section) => section.files)];
  }, [isByFile, walkthrough, changed, isWhole]);
  useKey(
    walkthrough.length ? "w" : undefined,
    () => showByFile(!isByFile),
    walkthrough.length ? "Walkthrough, or by file" : undefined,
  );
  const [layout, setLayout] = usePreference("diff-layout");
  const [canSplit, hasRoomForTree] = [useMedia("(width >= 40rem)"), useMedia("(width >= 64rem)")];
  const review = useReviewState({ base, head }, { split: Boolean(canSplit) && layout === "split" });
  useKey("u", () => setLayout(layout === "split" ? "unified" : "split"), "Unified or split diff");

  const goTo = useRef<GoToFile>(null);
  const [isBrowsing, setBrowsing] = useState(false);
  const [currentPath, setCurrentPath] = useState<string>();
  const current = Math.max(
    0,
    files.findIndex(({ path }) => path === currentPath),
  );
  // A finding links to a file that is not yet rendered when the browser looks for its anchor.
  const [listed] = useState(files);
  useEffect(() => {
    const linked = listed.findIndex(({ path }) => `#${fileAnchor(path)}` === location.hash);
    if (linked > 0) requestAnimationFrame(() => goTo.current?.(linked));
  }, [listed]);
  const pick = (index: number) => {
    setBrowsing(false);
    history.replaceState(null, "", `#${fileAnchor(files[index]?.path ?? "")}`);
    goTo.current?.(index);
  };
  const tree = <FileTree files={files} sections={sections} current={current} onPick={pick} />;
  const viewed = files.filter(review.isViewed).length;
  const hasTree = files.length > 0;

  return (
    <ReviewContext value={review}>
      <div className="flex h-full" onPointerDown={onUse} onWheel={onUse}>
        {hasTree && hasRoomForTree && <div className="w-60 shrink-0 border-r">{tree}</div>}
        <div className="flex min-w-0 flex-1 flex-col">
          <div className="flex min-h-11 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 px-4 py-1.5">
            {hasTree && !hasRoomForTree && (
              <Button icon={ListTree} aria-label="Files" onClick={() => setBrowsing(true)} />
            )}
            <ScopeSelect />
            <h2 className="text-soft">
              {viewed ? `${viewed} of ${files.length} viewed` : plural(files.length, "file")}
            </h2>
            <span className="flex-1">
              <LineCounts {...totalOf(files)} />
            </span>
            {walkthrough.length > 0 && (
              <Segments
                label="Order"
                options={{
                  walkthrough: walkthrough.some((group) => group.task) ? "By child" : "Walkthrough",
                  file: "By file",
                }}
                value={isByFile ? "file" : "walkthrough"}
                onChange={(next) => showByFile(next === "file")}
              />
            )}
            {canSplit && (
              <Segments
                label="Diff layout"
                options={{ unified: "Unified", split: "Split" }}
                value={review.split ? "split" : "unified"}
                onChange={setLayout}
              />
            )}
          </div>
          {files.length === 0 ? (
            <EmptyState icon={FileDiff} title="Nothing changed here">
              No commit has changed a file in this part of the work. Choose All changes for the rest.
            </EmptyState>
          ) : (
            <FileStream
              key={String(isByFile)}
              ref={goTo}
              sections={sections}
              base={base}
              head={head}
              files={files}
              current={current}
              setCurrent={(index) => setCurrentPath(files[index]?.path)}
            />
          )}
        </div>
      </div>
      {isBrowsing && (
        <Dialog
          title="Files"
          description={`${plural(files.length, "file")} changed`}
          onClose={() => setBrowsing(false)}
        >
          <div className="-mx-3 h-[55dvh]">{tree}</div>
        </Dialog>
      )}
    </ReviewContext>
  );
}
