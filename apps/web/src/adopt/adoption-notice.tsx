import { describeAdoption } from "@lazy/core/forge/adoption";
import { isLivePull } from "@lazy/core/forge/pull-states";
import { isFinished } from "@lazy/core/tasks/statuses";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { Callout } from "@/ui/callout";

/** Says where the agent's commits go, until a pull request's own section does. */
export function AdoptionNotice(): ReactNode {
  const { adopted, pull_request, status, turns, submitted_branch } = useOpenTask().task;
  const hasPull = isLivePull(pull_request);
  if (!adopted?.followed || isFinished(status) || submitted_branch || (hasPull && turns.length > 0))
    return null;
  const { branch, unpushed } = adopted;
  const withoutPull = unpushed
    ? `The task has commits that ${branch} lacks. Submit pushes them there; Accept lands the whole and leaves that branch as it is.`
    : `The agent's commits stay in Lazy until you submit them to ${branch}, or accept the task.`;
  return (
    <Callout tone="info" title={`Adopted ${describeAdoption(adopted)}`}>
      {hasPull ? "A review, a failed check or your feedback starts the agent's first turn." : withoutPull}
    </Callout>
  );
}
