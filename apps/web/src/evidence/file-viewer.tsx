import { type EvidenceFile, fileKey } from "@lazy/core/evidence/files";
import { describeSize } from "@lazy/core/text/size";
import { ChevronLeft, ChevronRight, Download, History, X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { taskPath } from "@/client/use-place";
import { useOpenTask } from "@/tasks/open-task";
import { Button, FullLoadButton } from "@/ui/button";
import { Modal } from "@/ui/dialog";
import { Link } from "@/ui/link";
import { Ago } from "@/ui/time";
import { showFile, sourceOf } from "./file-address";
import { FileContent, FileNotice } from "./file-content";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function Origin({ file }: { file: EvidenceFile }) {
  const { task } = useOpenTask();
  return (
    <>
      {file.name}, {describeSize(file.bytes)}. Attached <Ago at={file.created_at} /> by the{" "}
      {file.by_reviewer ? "reviewer" : "agent"}
      {file.task !== task.code && (
        <>
          {" of "}
          <Link href={taskPath(task.project, file.task)} className="link">
            {file.task}
          </Link>
          {file.unaccepted && " (not accepted yet)"}
        </>
      )}{" "}
      in turn {file.turn}, at <span className="font-mono">{file.head.slice(0, 7)}</span>
      {file.uncommitted && " with changes not yet committed then"}.
    </>
  );
}

/** `opened` is the key of the file in view. */
export function FileViewer({ files, opened }: { files: EvidenceFile[]; opened: string }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const at = files.findIndex((file) => fileKey(file) === opened);
  const file = files[at];
  const close = () => showFile(undefined);
  const step = (by: number) => showFile(files.at((at + by) % files.length));
  function onKeyDown(event: KeyboardEvent) {
    const by = STEPS[event.key];
    // A player that has the focus seeks with the arrows.
    if (!by || event.altKey || event.metaKey || event.target instanceof HTMLVideoElement) return;
    event.preventDefault();
    frame.current?.focus();
    step(by);
  }
  const focusing = (target: { current: HTMLElement | null }) => (event: Event) => {
    event.preventDefault();
    target.current?.focus();
  };
  return (
    <Modal
      onClose={close}
      ref={frame}
      onKeyDown={onKeyDown}
      onOpenAutoFocus={focusing(frame)}
      onCloseAutoFocus={focusing(opener)}
      className="fixed inset-0 z-50 flex flex-col overflow-hidden bg-panel shadow-xl outline-none md:inset-4 md:rounded-xl md:border"
    >
      <div className="flex items-start gap-x-4 gap-y-2 border-b px-4 py-3 max-md:flex-col-reverse">
        <div className="wrap-anywhere max-h-[30dvh] min-w-0 flex-1 overflow-y-auto">
          <Dialog.Title className="font-semibold text-base">{file?.caption ?? "No such file"}</Dialog.Title>
          <Dialog.Description className="text-soft text-xs">
            {file ? <Origin file={file} /> : opened}
          </Dialog.Description>
          {file?.outdated && (
            <p className="mt-0.5 flex items-center gap-1.5 text-warn text-xs">
              <History />
              Outdated: the work has changed since, so this may not show what would land.
            </p>
          )}
        </div>
        <div className="flex items-center gap-1.5 max-md:w-full">
          {file && files.length > 1 && (
            <>
              <Button icon={ChevronLeft} aria-label="Previous file" onClick={() => step(-1)} />
              <span className="px-1 text-soft text-xs tabular-nums">
                {at + 1} of {files.length}
              </span>
              <Button icon={ChevronRight} aria-label="Next file" onClick={() => step(1)} />
            </>
          )}
          <span className="flex-1" />
          {file && (
            <FullLoadButton href={sourceOf(file)} download={file.name}>
              <Download />
              Download
            </FullLoadButton>
          )}
          <Button tone="quiet" icon={X} aria-label="Dismiss" onClick={close} />
        </div>
      </div>
      {file ? (
        <FileContent key={file.url} file={file} />
      ) : (
        <FileNotice>This task has no attached file of that name. Close this to see those it has.</FileNotice>
      )}
    </Modal>
  );
}
