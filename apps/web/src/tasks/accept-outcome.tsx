import { PARTIAL_CHECK } from "@lazy/core/accept/warnings";
import { isParked } from "@lazy/core/tasks/statuses";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { useOpenTask } from "./open-task";
import { reasonText } from "./reason-text";

export function AcceptOutcome(): ReactNode {
  const { task, path } = useOpenTask();
  const isOverview = usePathname() === path;
  const [dismissed, setDismissed] = useState<string | null>(null);
  const accept = task.last_accept;
  if (!accept || accept.id === dismissed) return null;
  const reasons = <Points points={accept.reasons.map(({ message }) => message)} />;

  const partial = accept.warnings.find(({ code }) => code === PARTIAL_CHECK);
  if (accept.state === "landed")
    return (
      <Callout tone={partial ? "warning" : "good"}>
        Landed on <code>{accept.target}</code> as{" "}
        <code title={accept.commit ?? undefined}>{accept.commit?.slice(0, 7)}</code>
        {accept.overrode.length > 0 && `, overriding the ${accept.overrode.join(" and the ")}`}.
        {partial && <p className="max-h-32 overflow-y-auto">{partial.message}</p>}
      </Callout>
    );
  if (accept.state === "landing")
    return accept.checking ? (
      <Callout tone="info">
        Running the project's check on the merge with {accept.target}. It lands if that passes.
      </Callout>
    ) : (
      accept.reasons.length > 0 && (
        <Callout tone="warning" title={`Still trying to land on ${accept.target}`}>
          {reasons}
        </Callout>
      )
    );
  // The overview already lists the reasons that still apply.
  const listed = new Set(
    isOverview ? [...task.accept_blockers, ...task.accept_warnings].map(reasonText) : [],
  );
  const unlisted = accept.reasons.map(reasonText).filter((message) => !listed.has(message));
  return (
    accept.state === "refused" &&
    isParked(task.status) && (
      <Callout
        tone="error"
        title="The last accept was refused"
        action={<Button onClick={() => setDismissed(accept.id)}>Dismiss</Button>}
      >
        <div className="max-h-32 overflow-y-auto">
          {unlisted.length > 0 ? <Points points={unlisted} /> : "What stands in the way is listed below."}
        </div>
      </Callout>
    )
  );
}
