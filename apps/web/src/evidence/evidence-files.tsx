"use client";

import { type EvidenceFile, fileKey } from "@lazy/core/evidence/files";
import { plural } from "@lazy/core/text/plural";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useId } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { useKey } from "@/ui/keys";
import { showFile } from "./file-address";
import { FileThumbnail } from "./file-thumbnail";
import { FileViewer } from "./file-viewer";

/** Each preview of a recording opens a player, and browsers allow a page only so many. */
const RECORDINGS_PREVIEWED = 12;

/** What is current comes first, and then what can be judged at a glance. */
const rank = ({ outdated, kind }: EvidenceFile): number =>
  (outdated ? 2 : 0) + (kind === "image" || kind === "video" ? 0 : 1);

/** The strip of attached files, and the viewer of the one that the address names. Nothing if there are none. */
export function EvidenceFiles(): ReactNode {
  const { task } = useOpenTask();
  const id = useId();
  const opened = useSearchParams().get("file");
  const files = task.evidence.files.toSorted((one, other) => rank(one) - rank(other));
  const outdated = files.filter((file) => file.outdated).length;
  useKey(files[0] && "o", () => showFile(files[0]), files[0] && "Open the attached files");
  return (
    <>
      {files.length > 0 && (
        <section aria-labelledby={id} className="flex min-w-0 flex-col">
          <div className="flex items-baseline gap-2">
            <h2 id={id} className="shrink-0 font-semibold text-base">
              Attached files
            </h2>
            <p className="truncate text-faint text-xs">
              {plural(files.length, "file")} that agents made
              {outdated > 0 && `, ${outdated} outdated`}
            </p>
          </div>
          <ul className="-mx-1 flex gap-2 overflow-x-auto p-1">
            {files.map((file, at) => (
              <li key={fileKey(file)} className="shrink-0">
                <FileThumbnail
                  file={file}
                  namesTask={file.task !== task.code}
                  previews={at < RECORDINGS_PREVIEWED}
                />
              </li>
            ))}
          </ul>
        </section>
      )}
      {opened !== null && <FileViewer files={files} opened={opened} />}
    </>
  );
}
