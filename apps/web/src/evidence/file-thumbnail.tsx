import { type EvidenceFile, fileRemarks, viewerQuery } from "@lazy/core/evidence/files";
import { describeSize } from "@lazy/core/text/size";
import clsx from "clsx";
import { File, FileText, History, ImageOff, Play } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { showFile, sourceOf } from "./file-address";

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
        <span className="relative rounded-full border bg-panel p-1.5 text-ink">
          <Play />
        </span>
      </>
    );
  const Icon = ICONS[file.kind];
  return (
    <>
      <Icon />
      <span className="max-w-full truncate px-2 text-soft">{file.name}</span>
      <span>{describeSize(file.bytes)}</span>
    </>
  );
}

export function FileThumbnail({ file, namesTask, previews }: Props): ReactNode {
  function open(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    showFile(file);
  }
  const [remark] = fileRemarks(file);
  return (
    <a
      href={viewerQuery(file)}
      onClick={open}
      title={file.caption}
      className="block w-44 overflow-hidden rounded-lg border text-xs hover:border-edge hover:bg-hover"
    >
      <span className="relative block h-16 border-b bg-inset">
        <span
          className={clsx(
            "relative flex h-full flex-col items-center justify-center text-faint",
            file.outdated && "[&>img]:opacity-40 [&>video]:opacity-40",
          )}
        >
          <Preview key={file.url} file={file} previews={previews} />
        </span>
      </span>
      <span className="block truncate px-2 pt-0.5">{file.caption}</span>
      <span className="flex items-center gap-1.5 px-2 pb-0.5 text-faint">
        <span className={clsx("truncate", namesTask ? "text-soft" : "font-mono")}>
          {namesTask ? file.task : file.head.slice(0, 7)}
        </span>
        <span className={clsx("ml-auto flex shrink-0 items-center gap-1", file.outdated && "text-warn")}>
          {file.outdated && <History />}
          {remark ?? (namesTask && <span className="font-mono">{file.head.slice(0, 7)}</span>)}
        </span>
      </span>
    </a>
  );
}
