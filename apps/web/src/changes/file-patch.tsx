import { isGenerated } from "@lazy/core/changes/generated";
import { IMAGE_NAME } from "@lazy/core/changes/views";
import { plural } from "@lazy/core/text/plural";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, type Ref, useEffect, useImperativeHandle, useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { FileImage } from "./file-image";
import { LfsChange } from "./lfs-change";
import { loadViewer } from "./load-viewer";
import { type FileDiff, useReview } from "./review-context";
import { RemarkList, type Remarks } from "./use-remarks";

const LINES_SHOWN_UNASKED = 1000;
const LINE_PX = 19;

/** A file that is only scrolled past is not fetched. */
const LINGER_MS = 80;

/** Returns the patch that is shown, if there is one. */
export type ShownPatch = () => string | undefined;

type Props = FileDiff & { isFirst: boolean; remarks: Remarks; ref: Ref<ShownPatch> };

/** A large or generated patch is fetched only when asked for. */
export function FilePatch({ isFirst, remarks, ref, ...diff }: Props): ReactNode {
  const { base, head, file } = diff;
  const { path, old_path } = file;
  const { which } = useOpenTask();
  const { split } = useReview();
  const client = useTRPCClient();
  const [isAskedFor, setAskedFor] = useState(false);
  const [hasLingered, setLingered] = useState(isFirst);
  useEffect(() => {
    const timer = setTimeout(() => setLingered(true), LINGER_MS);
    return () => clearTimeout(timer);
  }, []);
  const lines = file.additions + file.deletions;
  const isHeldBack = !isAskedFor && (lines > LINES_SHOWN_UNASKED || isGenerated(path));

  const query = useQuery({
    queryKey: ["patch", which.project, base, head, path],
    async queryFn() {
      const read = (commit: string, at: string) =>
        file.change === "added" || file.change === "deleted"
          ? null
          : client.changes.file.query({ ...which, commit, path: at });
      const [Diff, patch, before, after] = await Promise.all([
        // Not loaded through Suspense, which delays its content by 300 ms.
        loadViewer(),
        client.tasks.patch.query({ ...which, base, head, path, old_path }),
        read(base, old_path ?? path),
        read(head, path),
      ]);
      const isWhole = !patch.truncated && before?.kind === "text" && after?.kind === "text";
      return { ...patch, Diff, texts: isWhole ? { old: before.text, new: after.text } : null };
    },
    enabled: hasLingered && lines > 0 && !isHeldBack,
    staleTime: "static",
    gcTime: 60_000,
    placeholderData: keepPreviousData,
  });
  useImperativeHandle(ref, () => () => query.data?.patch);

  const instead = (content: ReactNode) => (
    <>
      <RemarkList remarks={remarks.all} isApart />
      {content}
    </>
  );
  const say = (words: ReactNode) =>
    instead(<div className="flex flex-wrap items-center gap-3 px-3 py-2.5 text-soft">{words}</div>);
  if (file.binary)
    return IMAGE_NAME.test(path)
      ? instead(<FileImage {...diff} />)
      : say("A binary file has no lines to compare.");
  if (lines === 0)
    return say(
      file.change === "added" || file.change === "deleted"
        ? "The file is empty."
        : "Its content is the same.",
    );
  if (isHeldBack)
    return say(
      <>
        {plural(lines, "line")} changed{isGenerated(path) && " in a generated file"}.
        <Button onClick={() => setAskedFor(true)}>Show the diff</Button>
      </>,
    );
  if (query.error)
    return say(
      <Failure error={query.error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />,
    );

  if (!query.data) {
    const height = Math.min(lines + (file.change === "modified" ? 8 : 1), 200) * LINE_PX;
    return <div aria-busy style={{ height }} />;
  }
  const { Diff, ...shown } = query.data;
  // Until the new patch is here, the old one's line numbers would put a comment in the wrong place.
  const current = query.isPlaceholderData ? { ...remarks, select: null } : remarks;
  return (
    <>
      <LfsChange patch={shown.patch} {...diff} />
      <Diff path={path} {...shown} split={split} remarks={current} />
      {query.data.truncated && (
        <p role="status" className="border-t bg-warn/8 px-3 py-2 text-warn">
          This patch is too large to show whole, and is cut here. Fetch the task's branch to read the rest.
        </p>
      )}
    </>
  );
}
