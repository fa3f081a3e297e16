import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { useOpenTask } from "@/tasks/open-task";
import { Link } from "@/ui/link";

export function TaskLinks({ codes }: { codes: string[] }): ReactNode {
  const { project } = useOpenTask().task;
  return codes.map((code, at) => (
    <span key={code}>
      {at > 0 && ", "}
      <Link href={taskPath(project, code)} className="link">
        {code}
      </Link>
    </span>
  ));
}
