import { LIMITS } from "@lazy/core/limits";
import { describeSize } from "@lazy/core/text/size";
import clsx from "clsx";
import { Paperclip } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { AttachmentTile, UploadingTile } from "./attachment-tile";
import type { Attachments } from "./use-attachments";

type Props = { attachments: Attachments };

const PROBLEMS_SHOWN = 5;

/** Opens the browser's picker. With no `label` it is only an icon. */
export function AttachButton({ attachments, label }: Props & { label?: string }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        tone={label ? "plain" : "quiet"}
        icon={Paperclip}
        aria-label={label ?? "Attach files"}
        title="Attach files. You can also drop or paste them."
        onClick={() => picker.current?.click()}
      >
        {label}
      </Button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attachments.add([...(target.files ?? [])].map((file) => ({ file })));
          // So that the same file can be picked again.
          target.value = "";
        }}
      />
    </>
  );
}

/** The files that will go with a form, and those that were refused. Nothing if there are neither. */
export function PendingFiles({ attachments }: Props): ReactNode {
  const { files, uploading, problems, remove, dismiss } = attachments;
  return (
    <>
      {problems.length > 0 && (
        <Callout tone="error" action={<Button onClick={dismiss}>Dismiss</Button>}>
          {[...new Set(problems)].slice(0, PROBLEMS_SHOWN).map((problem) => (
            <p key={problem}>{problem}</p>
          ))}
          {problems.length > PROBLEMS_SHOWN && <p>In all, {problems.length} files were not attached.</p>}
        </Callout>
      )}
      {files.length + uploading.length > 0 && (
        <ul aria-label="Files to send" className="flex max-h-32 flex-wrap gap-1.5 overflow-y-auto">
          {files.map((file) => (
            <AttachmentTile key={file.id} file={file} onRemove={() => remove([file.id])} />
          ))}
          {uploading.map(({ key, ...one }) => (
            <UploadingTile key={key} {...one} />
          ))}
        </ul>
      )}
    </>
  );
}

/** The whole control, for a form with room. Spread `attachments.target` on that form. */
export function AttachField({ attachments, label = "Attach files" }: Props & { label?: string }): ReactNode {
  return (
    <div
      className={clsx(
        "flex flex-col gap-2 rounded-lg border border-dashed p-2",
        attachments.isDraggedOver ? "border-accent bg-accent/6" : "border-edge",
      )}
    >
      <PendingFiles attachments={attachments} />
      <div className="flex items-center gap-2.5">
        <AttachButton attachments={attachments} label={label} />
        <p className="text-faint text-xs">
          <span className="pointer-coarse:hidden">Or drop or paste a screenshot or a log. </span>
          Up to {describeSize(LIMITS.attachmentBytes)} each.
        </p>
      </div>
    </div>
  );
}
