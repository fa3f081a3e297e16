import { plural } from "@lazy/core/text/plural";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { LinkButton } from "@/ui/button";
import { Section } from "@/ui/section";
import { PlannedChild } from "./planned-child";

/** The children of a task that is planning, each to read, reword or remove in place. */
export function PlannedChildren(): ReactNode {
  const { task } = useOpenTask();
  if (!task.cluster_progress && task.children.length === 0) return null;
  const removed = task.children.filter(({ status }) => status === "abandoned").length;
  const count = plural(task.children.length - removed, "task");
  const add = task.actions.includes("edit") && (
    <LinkButton href={`/${task.project}/new?parent=${task.code}`} tone="quiet" icon={Plus} hotkey="c">
      Add a child
    </LinkButton>
  );
  return (
    <Section
      title="Children"
      about={`${count} in the plan${removed ? `, ${removed} removed` : ""}.`}
      aside={add}
    >
      {task.children.length > 0 && (
        <ul className="rows">
          {task.children.map((child) => (
            <PlannedChild key={child.id} child={child} />
          ))}
        </ul>
      )}
    </Section>
  );
}
