import type { UploadView } from "@lazy/core/attachments/views";
import { describeSize } from "@lazy/core/text/size";
import { File, FileText, Image, LoaderCircle, Play, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { sourceOf } from "@/evidence/file-address";
import { Button } from "@/ui/button";
import type { Uploading } from "./use-attachments";

const ICONS = { image: Image, video: Play, text: FileText, other: File };
const TILE =
  "flex h-11 w-full shrink-0 sm:w-56 items-center overflow-hidden rounded-lg border bg-panel text-xs";
const BODY = "flex h-full min-w-0 flex-1 items-center gap-2 pr-2";
const PREVIEW = "grid h-full w-12 shrink-0 place-items-center border-r bg-inset text-faint";

function RemoveButton({ name, onClick }: { name: string; onClick(): void }) {
  return <Button tone="quiet" icon={X} aria-label={`Remove ${name}`} className="mr-1" onClick={onClick} />;
}

type Props = { file: UploadView; link?: ComponentProps<"a">; onRemove?(): void };

/** With no `link`, the file opens in a new tab. */
export function AttachmentTile({ file, link, onRemove }: Props): ReactNode {
  const [isBroken, setBroken] = useState(false);
  const Icon = ICONS[file.kind];
  return (
    <li className={TILE}>
      <a
        {...(link ?? { href: sourceOf(file), target: "_blank" })}
        title={file.name}
        className={`${BODY} -outline-offset-2 hover:bg-hover`}
      >
        {file.picture_url && !isBroken ? (
          <img
            src={sourceOf({ url: file.picture_url })}
            alt=""
            loading="lazy"
            onError={() => setBroken(true)}
            className={`${PREVIEW} object-cover object-left-top`}
          />
        ) : (
          <span className={PREVIEW}>
            <Icon />
          </span>
        )}
        <span className="min-w-0">
          <span className="block truncate">{file.name}</span>
          <span className="block text-faint">{describeSize(file.bytes)}</span>
        </span>
      </a>
      {onRemove && <RemoveButton name={file.name} onClick={onRemove} />}
    </li>
  );
}

export function UploadingTile({ name, share, cancel }: Omit<Uploading, "key">): ReactNode {
  return (
    <li className={TILE}>
      <div className={BODY}>
        <span className={PREVIEW}>
          <LoaderCircle className="motion-safe:animate-spin" />
        </span>
        <span className="min-w-0 flex-1">
          <span className="block truncate text-soft">{name}</span>
          <span
            role="progressbar"
            aria-label={`Uploading ${name}`}
            aria-valuenow={Math.round(100 * share)}
            className="mt-1.5 block h-1 rounded-full bg-hover"
          >
            <span
              className="block h-full rounded-full bg-accent-fill transition-[width]"
              style={{ width: `${100 * share}%` }}
            />
          </span>
        </span>
      </div>
      <RemoveButton name={name} onClick={cancel} />
    </li>
  );
}
