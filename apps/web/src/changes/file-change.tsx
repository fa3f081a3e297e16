import type { ChangedFile } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { ReactNode } from "react";
import { Approve } from "@/review/protected-files";
import { FindingRow } from "@/review/review-section";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { CopyButton } from "@/ui/copy";
import { fileAnchor } from "./file-anchor";
import { fileNotes } from "./file-notes";
import { FilePatch } from "./file-patch";
import { LineCounts } from "./line-counts";

type Props = { base: string; head: string; file: ChangedFile; split: boolean };

export function FileChange(props: Props): ReactNode {
  const { file } = props;
  const { task } = useOpenTask();
  // Approvals and findings speak of the whole change as it is now.
  const isWhole = props.base === task.base && props.head === task.head;
  const guarded = isWhole
    ? task.protected_files.filter(({ path }) => path === file.path || path === file.old_path)
    : [];
  const review = task.reviews.findLast(({ head, verdict }) => isWhole && verdict && head === task.head);
  const findings =
    review?.findings.filter((finding) => finding.file === file.path && !finding.addressed) ?? [];
  return (
    <Collapsible.Root defaultOpen asChild>
      <section
        id={fileAnchor(file.path)}
        aria-label={file.path}
        className="scroll-mt-3 overflow-clip border-y sm:rounded-lg sm:border"
      >
        <header className="sticky top-0 z-10 flex items-center gap-2 bg-inset py-1 pr-1 pl-2.5">
          <Collapsible.Trigger className="group flex min-w-0 flex-1 items-center gap-2 text-left">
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
            </span>
          </Collapsible.Trigger>
          {guarded.length > 0 && <Approve files={guarded}>Approve</Approve>}
          {!file.binary && <LineCounts {...file} />}
          <CopyButton what="path" text={file.path} />
        </header>
        <Collapsible.Content className="border-t">
          {findings.length > 0 && (
            <ul aria-label="Findings" className="divide-y border-b bg-warn/6">
              {[...findings.entries()].map(([at, finding]) => (
                <FindingRow key={at} finding={finding} />
              ))}
            </ul>
          )}
          <FilePatch {...props} />
        </Collapsible.Content>
      </section>
    </Collapsible.Root>
  );
}
