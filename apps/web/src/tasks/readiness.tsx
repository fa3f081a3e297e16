import { isParked } from "@lazy/core/tasks/statuses";
import { plural } from "@lazy/core/text/plural";
import type { ReactNode } from "react";
import { LineCounts } from "@/changes/line-counts";
import { LinkButton } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { AcceptWarnings } from "./accept-warnings";
import { useOpenTask } from "./open-task";

/** What stands between a parked task and its accept. */
export function Readiness(): ReactNode {
  if (!isParked(useOpenTask().task.status)) return null;
  return (
    <div className="flex flex-col gap-2">
      <Verdict />
      <AcceptWarnings />
    </div>
  );
}

function Verdict() {
  const { task, path } = useOpenTask();
  if (task.accept_blockers.length > 0)
    return (
      <Callout tone="warning" title="Before this can be accepted">
        <div className="max-h-72 overflow-y-auto">
          <Points points={task.accept_blockers.map(({ message }) => message)} />
        </div>
      </Callout>
    );
  const finished = task.final;
  return (
    <Callout
      tone={finished ? "good" : "info"}
      title={
        finished
          ? "Nothing stands in the way of an accept"
          : "It can be accepted, but the agent did not say it was done"
      }
      action={<LinkButton href={`${path}/changes`}>Review changes</LinkButton>}
    >
      {plural(task.commits.length, "commit")}, {plural(task.diff_stat.files, "file")}{" "}
      <LineCounts {...task.diff_stat} />
    </Callout>
  );
}
