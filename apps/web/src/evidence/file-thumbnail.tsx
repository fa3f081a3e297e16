import { type EvidenceFile, fileRemarks, viewerQuery } from "@lazy/core/evidence/files";
import { describeSize } from "@lazy/core/text/size";
import clsx from "clsx";
import { File, FileText, History, ImageOff, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { sourceOf, viewerLink } from "./file-address";

const ICONS = { image: ImageOff, video: Play, text: FileText, other: File };
const COVER = "absolute inset-0 size-full object-cover object-top";

type Props = { file: EvidenceFile; namesTask: boolean; previews: boolean };

function Preview({ file, previews }: Omit<Props, "namesTask">) {
  const [isBroken, setBroken] = useState(false);
  const media = { src: sourceOf(file), onError: () => setBroken(true), className: COVER };
  if (file.kind === "image" && !isBroken) return <img {...media} alt="" loading="lazy" decoding="async" />;
  if (file.kind === "video" && previews && !isBroken)
    return (
      <>
        <video {...media} muted preload="metadata" aria-hidden tabIndex={-1} />
        <span className="absolute bottom-1 left-1.5 rounded-full border bg-panel p-1.5 text-ink">
          <Play />
        </span>
      </>
    );
  const Icon = ICONS[file.kind];
  return (
    <>
      <Icon />
      <span className="truncate text-soft">{file.name}</span>
      <span className="shrink-0">{describeSize(file.bytes)}</span>
    </>
  );
}

export function FileThumbnail({ file, namesTask, previews }: Props): ReactNode {
  const [remark] = fileRemarks(file);
  return (
    <a
      {...viewerLink(viewerQuery(file))}
      title={file.caption}
      className="block w-49 overflow-hidden rounded-lg border text-xs hover:border-edge hover:bg-hover"
    >
      <span
        className={clsx(
          "relative flex h-15 items-center justify-center gap-1.5 border-b bg-inset px-2 text-faint",
          file.outdated && "[&>img]:opacity-40 [&>video]:opacity-40",
        )}
      >
        <Preview key={file.url} file={file} previews={previews} />
        {remark && (
          <span
            className={clsx(
              "absolute top-0 right-0 flex items-center gap-1 rounded-bl-md border-b border-l bg-panel px-1.5",
              file.outdated && "text-warn",
            )}
          >
            {file.outdated && <History />}
            {remark}
          </span>
        )}
      </span>
      <span className="block truncate px-2 pt-0.5">{file.caption}</span>
      <span className="flex justify-between gap-2 px-2 pb-0.5 text-faint">
        <span className="truncate">{namesTask ? file.task : `Turn ${file.turn}`}</span>
        <span className="font-mono">{file.head.slice(0, 7)}</span>
      </span>
    </a>
  );
}
