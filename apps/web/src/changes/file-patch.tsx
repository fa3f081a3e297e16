import type { ChangedFile } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";

// The highlighter's grammars are most of the app's weight, so only a page with a diff loads them.
const Diff = lazy(() => import("./diff").then(({ Diff }) => ({ default: Diff })));

const LINES_SHOWN_UNASKED = 1000;
const LINE_PX = 20;

function Remark({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap items-center gap-3 px-3 py-2.5 text-soft">{children}</div>;
}

function whenNear(element: Element, notify: () => void): () => void {
  const observer = new IntersectionObserver(
    (seen) => seen.some((entry) => entry.isIntersecting) && notify(),
    {
      root: element.closest("[data-scroller]"),
      rootMargin: "800px",
    },
  );
  observer.observe(element);
  return () => observer.disconnect();
}

type Props = { base: string; head: string; file: ChangedFile; split: boolean };

/** Fetches its patch as it nears the screen; a large one only when asked. */
export function FilePatch({ base, head, file, split }: Props): ReactNode {
  const { which } = useOpenTask();
  const [wanted, setWanted] = useState(false);
  const lines = file.additions + file.deletions;
  const patch = useQuery(
    useTRPC().tasks.patch.queryOptions(
      { ...which, base, head, path: file.path, old_path: file.old_path ?? undefined },
      { enabled: wanted, staleTime: Number.POSITIVE_INFINITY, placeholderData: keepPreviousData },
    ),
  );

  if (file.binary) return <Remark>A binary file has no lines to compare.</Remark>;
  if (lines === 0)
    return (
      <Remark>
        {file.change === "added" || file.change === "deleted"
          ? "The file is empty."
          : "Its content is the same."}
      </Remark>
    );
  if (!wanted && lines > LINES_SHOWN_UNASKED)
    return (
      <Remark>
        {plural(lines, "line")} changed.
        <Button onClick={() => setWanted(true)}>Show the diff</Button>
      </Remark>
    );
  if (patch.error)
    return (
      <div className="p-3">
        <Failure error={patch.error} action={<Button onClick={() => patch.refetch()}>Try again</Button>} />
      </div>
    );

  const space = (
    <div
      aria-busy
      style={{ height: Math.min(lines + 2, 40) * LINE_PX }}
      ref={(element) => (element ? whenNear(element, () => setWanted(true)) : undefined)}
    />
  );
  if (!patch.data) return space;
  return (
    <Suspense fallback={space}>
      <Diff path={file.path} patch={patch.data.patch} split={split} />
      {patch.data.truncated && (
        <p role="status" className="border-t bg-warn/8 px-3 py-2 text-warn">
          This patch is too large to show whole, and is cut here. Fetch the task's branch to read the rest.
        </p>
      )}
    </Suspense>
  );
}
