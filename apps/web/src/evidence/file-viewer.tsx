import { type EvidenceFile, fileKey } from "@lazy/core/evidence/files";
import { describeSize } from "@lazy/core/text/size";
import { History } from "lucide-react";
import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { useOpenTask } from "@/tasks/open-task";
import { Link } from "@/ui/link";
import { Ago } from "@/ui/time";
import { showFile } from "./file-address";
import { Viewer } from "./viewer";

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
  const file = files.find((one) => fileKey(one) === opened);
  return (
    <Viewer files={files} file={file} title={file?.caption} show={showFile}>
      {file ? <Origin file={file} /> : opened}
      {file?.outdated && (
        <span className="mt-0.5 flex items-center gap-1.5 text-warn">
          <History />
          Outdated: the work has changed since, so this may not show what would land.
        </span>
      )}
    </Viewer>
  );
}
