import type { ChangedFile } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { ReactNode } from "react";
import { Badge } from "@/ui/badge";
import { CopyButton } from "@/ui/copy";
import { fileNotes } from "./file-notes";
import { FilePatch } from "./file-patch";
import { LineCounts } from "./line-counts";

export function fileAnchor(path: string): string {
  return `file-${encodeURIComponent(path)}`;
}

type Props = { base: string; head: string; file: ChangedFile; split: boolean };

export function FileChange(props: Props): ReactNode {
  const { file } = props;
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
          {!file.binary && <LineCounts {...file} />}
          <CopyButton what="path" text={file.path} />
        </header>
        <Collapsible.Content className="border-t">
          <FilePatch {...props} />
        </Collapsible.Content>
      </section>
    </Collapsible.Root>
  );
}
