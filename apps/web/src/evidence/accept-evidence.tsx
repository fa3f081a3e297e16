import { describeFlag, isSeriousFlag } from "@lazy/core/evidence/flags";
import type { Evidence } from "@lazy/core/evidence/views";
import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { CheckMark } from "./evidence-marks";

export function SeriousFlags({ flags }: Pick<Evidence, "flags">): ReactNode {
  return flags
    .filter(({ code }) => isSeriousFlag(code))
    .map((flag) => (
      <p key={flag.code} className="wrap-anywhere flex gap-1">
        <Flag className="mt-0.5 text-warn" />
        {describeFlag(flag)}
      </p>
    ));
}

/** The check and the serious flags once more, since the dialog opens from any tab. */
export function AcceptEvidence(): ReactNode {
  const { check, check_command, flags } = useOpenTask().task.evidence;
  return (
    <div className="mt-1.5 flex flex-col gap-1 text-soft text-xs empty:hidden">
      {check_command && (
        <p className="flex flex-wrap gap-x-2">
          <CheckMark check={check} />
          {check?.state !== "passed" && "It lands only if the check passes, which runs first."}
        </p>
      )}
      <SeriousFlags flags={flags} />
    </div>
  );
}
