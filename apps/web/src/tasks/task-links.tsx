import type { ReactNode } from "react";
import { taskPath } from "@/client/use-place";
import { Link } from "@/ui/link";

export function TaskLinks({ project, codes }: { project: string; codes: string[] }): ReactNode {
  return codes.map((code, at) => (
    <span key={code}>
      {at > 0 && ", "}
      <Link href={taskPath(project, code)} className="link">
        {code}
      </Link>
    </span>
  ));
}
