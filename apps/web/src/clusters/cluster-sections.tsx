import { isFinished, isParked } from "@lazy/core/tasks/statuses";
import { ListChecks, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Loaded } from "@/shell/loaded";
import { BulkBar } from "@/tasks/bulk-bar";
import { useOpenTask } from "@/tasks/open-task";
import { useSelection } from "@/tasks/use-selection";
import { Cost } from "@/turns/tokens";
import { Button, LinkButton } from "@/ui/button";
import { FoldedSection, Section } from "@/ui/section";
import { ChildrenTable } from "./children-table";
import { Timeline } from "./timeline";
import { useLanes } from "./use-lanes";

export function ClusterChildren(): ReactNode {
  const { task } = useOpenTask();
  // The live task has them sooner than the lanes do.
  const open = [...task.children, ...task.left_unfinished].filter(({ status }) => !isFinished(status));
  const selection = useSelection(open);
  const maySelect = task.actions.length > 0 && open.length > 0;
  const parked = open.flatMap(({ id, status }) => (isParked(status) ? id : []));
  const selectParked = maySelect && parked.length > 1 && (
    <Button tone="quiet" icon={ListChecks} hotkey="t" onClick={() => selection.keepOnly(parked)}>
      Select parked
    </Button>
  );
  const add = task.actions.includes("edit") && (
    <LinkButton href={`/${task.project}/new?parent=${task.code}`} tone="quiet" icon={Plus} hotkey="c">
      Add a child
    </LinkButton>
  );
  return (
    <Loaded query={useLanes()}>
      {({ lanes }) => (
        <Section
          title="Children"
          aside={
            <div className="flex">
              {selectParked}
              {add}
            </div>
          }
        >
          {lanes.length > 1 ? (
            <div>
              <ChildrenTable lanes={lanes.slice(1)} selection={maySelect ? selection : null} />
              <BulkBar project={task.project} tasks={selection.tasks} keepOnly={selection.keepOnly} />
            </div>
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
      <Timeline project={task.project} lanes={data.lanes} checks={data.checks} />
    </FoldedSection>
  );
}
