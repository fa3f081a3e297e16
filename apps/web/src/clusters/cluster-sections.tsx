import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Loaded } from "@/shell/loaded";
import { useOpenTask } from "@/tasks/open-task";
import { Cost } from "@/turns/tokens";
import { LinkButton } from "@/ui/button";
import { FoldedSection, Section } from "@/ui/section";
import { ChildrenTable } from "./children-table";
import { Timeline } from "./timeline";
import { useLanes } from "./use-lanes";

export function ClusterChildren(): ReactNode {
  const { task } = useOpenTask();
  const add = task.actions.includes("edit") && (
    <LinkButton href={`/${task.project}/new?parent=${task.code}`} tone="quiet" icon={Plus} hotkey="c">
      Add a child
    </LinkButton>
  );
  return (
    <Loaded query={useLanes()}>
      {({ lanes }) => (
        <Section title="Children" aside={add}>
          {lanes.length > 1 ? (
            <ChildrenTable lanes={lanes.slice(1)} />
          ) : (
            <p className="text-soft">
              None yet. Add them, or list the work in the prompt and the driver will.
            </p>
          )}
        </Section>
      )}
    </Loaded>
  );
}

/** A failure to read it is shown by `ClusterChildren`. */
export function ClusterTimeline({ isOpen }: { isOpen: boolean }): ReactNode {
  const { task } = useOpenTask();
  const { data } = useLanes();
  if (!data) return null;
  const cost = data.usage.requests > 0 && !task.scripted && (
    <>
      Driver and children: <Cost usage={data.usage} />
    </>
  );
  return (
    <FoldedSection title="Timeline" gist={cost} isOpen={isOpen}>
      <Timeline project={task.project} lanes={data.lanes} />
    </FoldedSection>
  );
}
