"use client";

import type { ChangedFile } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { useTRPCClient } from "@/client/trpc";
import { useKept } from "@/client/use-kept";
import { ChangesByChild } from "@/clusters/changes-by-child";
import { Loaded } from "@/shell/loaded";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { Segments } from "@/ui/segments";
import { useMedia } from "@/ui/use-media";
import { fileAnchor } from "./file-anchor";
import { FileChange } from "./file-change";
import { FileList } from "./file-list";
import { LineCounts } from "./line-counts";

const FILES_AT_ONCE = 50;

function Files({ base, head, files }: { base: string; head: string; files: ChangedFile[] }) {
  const { task, setReadHead } = useOpenTask();
  const [grouping, setGrouping] = useState<"file" | "child">("file");
  const [layout, setLayout] = useKept("diff-layout");
  const roomy = useMedia("(width >= 40rem)");
  // A link from a finding names a file, which is not in the page when the browser looks for it.
  const [linked] = useState(() => files.findIndex(({ path }) => `#${fileAnchor(path)}` === location.hash));
  const [from, setFrom] = useState(Math.max(0, linked - (linked % FILES_AT_ONCE)));
  useEffect(() => {
    if (linked >= 0) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }, [linked]);
  useEffect(() => setReadHead(head), [head, setReadHead]);

  const start = from < files.length ? from : 0;
  const shown = files.slice(start, start + FILES_AT_ONCE);
  const goTo = (index: number) => {
    flushSync(() => {
      setGrouping("file");
      setFrom(index - (index % FILES_AT_ONCE));
    });
    document.getElementById(fileAnchor(files[index]?.path ?? ""))?.scrollIntoView();
  };
  const total = (key: "additions" | "deletions") => files.reduce((sum, file) => sum + file[key], 0);

  return (
    <div className="flex h-full">
      <FileList files={files} onPick={goTo} />
      <div data-scroller className="relative min-w-0 flex-1 overflow-y-auto px-4 pb-5 md:px-6 lg:pl-4">
        <div className="flex h-12 items-center gap-3">
          <h2 className="font-medium">{plural(files.length, "file")} changed</h2>
          <LineCounts additions={total("additions")} deletions={total("deletions")} />
          <span className="flex-1" />
          {task.cluster_progress && (
            <Segments
              label="Group by"
              options={{ file: "By file", child: "By child" }}
              value={grouping}
              onChange={setGrouping}
            />
          )}
          <span className="flex max-sm:hidden">
            <Segments
              label="Diff layout"
              options={{ unified: "Unified", split: "Split" }}
              value={layout === "split" ? "split" : "unified"}
              onChange={setLayout}
            />
          </span>
        </div>
        <div className="flex flex-col gap-3 max-sm:-mx-4">
          {grouping === "child" && <ChangesByChild split={roomy && layout === "split"} />}
          {grouping === "file" &&
            shown.map((file) => (
              <FileChange
                key={file.path}
                base={base}
                head={head}
                file={file}
                split={roomy && layout === "split"}
              />
            ))}
        </div>
        {grouping === "file" && files.length > FILES_AT_ONCE && (
          <nav aria-label="Pages of files" className="mt-4 flex items-center justify-center gap-3 text-soft">
            <Button disabled={start === 0} onClick={() => goTo(start - FILES_AT_ONCE)}>
              Previous
            </Button>
            Files {start + 1} to {start + shown.length} of {files.length}
            <Button
              disabled={start + FILES_AT_ONCE >= files.length}
              onClick={() => goTo(start + FILES_AT_ONCE)}
            >
              Next
            </Button>
          </nav>
        )}
      </div>
    </div>
  );
}

export function ChangesTab(): ReactNode {
  const { task, which } = useOpenTask();
  const client = useTRPCClient();
  const changes = useQuery({
    queryKey: ["changes", task.id, task.base, task.head],
    queryFn: () => client.tasks.changes.query(which),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={changes}>
      {({ base, head, files }) =>
        base && head && files.length > 0 ? (
          <Files base={base} head={head} files={files} />
        ) : (
          <EmptyState icon={FileDiff} title="No changes yet">
            What the agent commits shows here, compared with where its branch began.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
