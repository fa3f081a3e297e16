import { ChevronLeft, ChevronRight, Download, X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { Button, FullLoadButton } from "@/ui/button";
import { Modal } from "@/ui/dialog";
import { sourceOf, type ViewedFile } from "./file-address";
import { FileContent, FileNotice } from "./file-content";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

type Props<File> = {
  files: File[];
  /** The one in view. Undefined if the address names none of them. */
  file: File | undefined;
  title: string | undefined;
  /** Goes to another file, or closes the viewer. */
  show(file: File | undefined): void;
  /** Where the file is from. */
  children: ReactNode;
};

export function Viewer<File extends ViewedFile>({
  files,
  file,
  title,
  show,
  children,
}: Props<File>): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const at = file ? files.indexOf(file) : -1;
  const close = () => show(undefined);
  const step = (by: number) => show(files.at((at + by) % files.length));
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
          <Dialog.Title className="font-semibold text-base">{title ?? "No such file"}</Dialog.Title>
          <Dialog.Description className="text-soft text-xs">{children}</Dialog.Description>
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
        <FileNotice>This task has no file of that name. Close this to see those it has.</FileNotice>
      )}
    </Modal>
  );
}
