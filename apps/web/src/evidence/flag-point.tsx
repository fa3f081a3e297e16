import { FLAG_NAMES, type Flag, isSeriousFlag } from "@lazy/core/evidence/flags";
import { Flag as FlagIcon } from "lucide-react";
import type { ReactNode } from "react";
import { fileAnchor } from "@/changes/file-anchor";
import { useOpenTask } from "@/tasks/open-task";
import { TaskLinks } from "@/tasks/task-links";
import { Link } from "@/ui/link";
import { Point } from "./point";

const PATHS_SHOWN = 3;

export function FlagPoint({ flag: { code, detail, paths, children } }: { flag: Flag }): ReactNode {
  const { task, path } = useOpenTask();
  // A sentence that ends in its only file ends in the link to that file.
  const [only = ""] = paths.length === 1 ? paths : [];
  const words = only && detail.endsWith(` ${only}`) ? detail.slice(0, -only.length - 1) : detail;
  return (
    <Point icon={FlagIcon} tone={isSeriousFlag(code) ? "warn" : "quiet"} name={FLAG_NAMES[code]}>
      {children.length > 0 && (
        <>
          <TaskLinks project={task.project} codes={children} />:{" "}
        </>
      )}
      {words}
      {paths.slice(0, PATHS_SHOWN).map((file) => (
        <span key={file}>
          {" "}
          <Link
            href={`${path}/changes#${fileAnchor(file)}`}
            className="mx-0.5 font-mono text-faint text-xs underline decoration-edge underline-offset-2 hover:text-ink"
          >
            {file}
          </Link>
        </span>
      ))}
      {paths.length > PATHS_SHOWN && (
        <span className="text-faint text-xs"> and {paths.length - PATHS_SHOWN} more</span>
      )}
    </Point>
  );
}
