import { FLAG_NAMES, type Flag, isSeriousFlag } from "@lazy/core/evidence/flags";
import { Flag as FlagIcon } from "lucide-react";
import type { ReactNode } from "react";
import { fileAnchor } from "@/changes/file-anchor";
import { useOpenTask } from "@/tasks/open-task";
import { TaskLinks } from "@/tasks/task-links";
import { Link } from "@/ui/link";
import { Point } from "./point";

const PATHS_SHOWN = 3;

function FileLink({ file }: { file: string }) {
  return (
    <Link
      href={`${useOpenTask().path}/changes#${fileAnchor(file)}`}
      className="font-mono text-faint text-xs underline decoration-edge underline-offset-2 hover:text-ink"
    >
      {file}
    </Link>
  );
}

/** A sentence that names its only file links to it there. Any other is followed by its files. */
function Detail({ detail, paths }: Pick<Flag, "detail" | "paths">) {
  const [first = ""] = paths;
  const at = paths.length === 1 ? detail.indexOf(first) : -1;
  if (at >= 0)
    return (
      <>
        {detail.slice(0, at)}
        <FileLink file={first} />
        {detail.slice(at + first.length)}
      </>
    );
  return (
    <>
      {detail}
      {paths.slice(0, PATHS_SHOWN).map((file) => (
        <span key={file} className="ml-1">
          {" "}
          <FileLink file={file} />
        </span>
      ))}
      {paths.length > PATHS_SHOWN && (
        <span className="text-faint text-xs"> and {paths.length - PATHS_SHOWN} more</span>
      )}
    </>
  );
}

export function FlagPoint({ flag: { code, detail, paths, children } }: { flag: Flag }): ReactNode {
  const { project } = useOpenTask().task;
  return (
    <Point icon={FlagIcon} tone={isSeriousFlag(code) ? "warn" : "quiet"} name={FLAG_NAMES[code]}>
      {children.length > 0 && (
        <>
          <TaskLinks project={project} codes={children} />:{" "}
        </>
      )}
      <Detail detail={detail} paths={paths} />
    </Point>
  );
}
