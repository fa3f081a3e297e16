import { Ban } from "lucide-react";
import type { ReactNode } from "react";
import { Status } from "@/tasks/status";
import { WithCode } from "@/ui/with-code";
import type { LeftOut } from "./plan-accepts";
import { QueueRow } from "./queue-row";

export function LeftOutTasks({ project, leftOut }: { project: string; leftOut: LeftOut[] }): ReactNode {
  if (leftOut.length === 0) return null;
  return (
    <section aria-label="Left out" className="flex flex-col gap-1.5">
      <h3 className="font-medium">Left out</h3>
      <ul className="rows bg-inset">
        {leftOut.map(({ task, reasons }) => (
          <QueueRow key={task.id} project={project} task={task} mark={<Ban />} aside={<Status task={task} />}>
            {[...new Set(reasons)].map((reason) => (
              <p key={reason}>
                <WithCode text={reason} />
              </p>
            ))}
          </QueueRow>
        ))}
      </ul>
    </section>
  );
}
