import { isFinished } from "@lazy/core/tasks/statuses";
import { describeSubmitted } from "@lazy/core/tasks/submitted-branch";
import type { ReactNode } from "react";
import { Callout } from "@/ui/callout";
import { CopyButton } from "@/ui/copy";
import { useOpenTask } from "./open-task";

/** Stands in for a pull request's section, where the origin has no forge. */
export function SubmittedNotice(): ReactNode {
  const { submitted_branch: branch, status, target } = useOpenTask().task;
  if (!branch || isFinished(status)) return null;
  return (
    <Callout
      tone={branch.unpushed ? "warning" : "info"}
      title={`Submitted as ${branch.name}`}
      action={<CopyButton what="branch's name" text={branch.name} />}
    >
      {describeSubmitted(branch, target)}
    </Callout>
  );
}
