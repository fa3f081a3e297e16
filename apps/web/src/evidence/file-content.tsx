import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { sourceOf, type ViewedFile } from "./file-address";
import { FileText } from "./file-text";

export function FileNotice({ children }: { children: ReactNode }): ReactNode {
  return <p className="grid flex-1 place-items-center bg-inset p-6 text-center text-soft">{children}</p>;
}

export function FileContent({ file }: { file: ViewedFile }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  const [isActualSize, setActualSize] = useState(false);
  const media = { src: sourceOf(file), onError: () => setBroken(true) };
  if (file.kind === "text") return <FileText file={file} />;
  if (file.kind === "other") return <FileNotice>Lazy cannot show this kind of file. Download it.</FileNotice>;
  if (isBroken)
    return <FileNotice>This browser could not load or decode the file. Reload, or download it.</FileNotice>;
  if (file.kind === "video")
    return (
      <div className="flex min-h-0 flex-1 items-center justify-center bg-inset p-3">
        <video {...media} controls muted autoPlay playsInline className="max-h-full max-w-full border" />
      </div>
    );
  return (
    <div className="flex min-h-0 flex-1 overflow-auto bg-inset p-3">
      <button
        type="button"
        aria-pressed={isActualSize}
        title={isActualSize ? "Fit to the width" : "Show at its actual size"}
        onClick={() => setActualSize(!isActualSize)}
        className={clsx("m-auto", isActualSize ? "shrink-0 cursor-zoom-out!" : "cursor-zoom-in!")}
      >
        <img
          {...media}
          alt={file.caption ?? file.name}
          className={clsx("border", isActualSize && "max-w-none")}
        />
      </button>
    </div>
  );
}
