import { offersSubmit } from "@lazy/core/accept/origin-reasons";
import { PARTIAL_CHECK } from "@lazy/core/accept/warnings";
import { isFailing } from "@lazy/core/evidence/checks";
import { isParked } from "@lazy/core/tasks/statuses";
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { BlameLinks } from "@/evidence/blame-links";
import { QueueNotice } from "@/queue/queue-notice";
import { isWithdrawal } from "@/queue/queued";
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
  if (accept.state === "landing") return <QueueNotice key={accept.id} accept={accept} />;
  if (accept.state !== "refused" || !isParked(task.status)) return null;
  // A submit is the answer to that refusal, which stays among the warnings.
  if (task.submitted_branch && accept.reasons.some(offersSubmit)) return null;
  const dismiss = <Button onClick={() => setDismissed(accept.id)}>Dismiss</Button>;
  if (isWithdrawal(accept.reasons))
    return (
      <Callout tone="info" action={dismiss}>
        <Points points={accept.reasons.map(reasonText)} />
      </Callout>
    );
  // The overview already lists the reasons that still apply.
  const listed = new Set(
    isOverview ? [...task.accept_blockers, ...task.accept_warnings].map(reasonText) : [],
  );
  // So does its check, if it knows who is to blame.
  const { check } = task.evidence;
  const isExplained = isOverview && check?.blame && isFailing(check);
  const unlisted = accept.reasons
    .filter(({ code }) => !isExplained || code !== "check_failed")
    .map(reasonText)
    .filter((message) => !listed.has(message));
  const linked = (text: string) => <BlameLinks project={task.project} blame={check?.blame} text={text} />;
  return (
    <Callout tone="error" title="The last accept was refused" action={dismiss}>
      <div className="max-h-32 overflow-y-auto">
        {unlisted.length > 0 ? (
          <Points points={unlisted} render={linked} />
        ) : (
          "What stands in the way is listed below."
        )}
      </div>
    </Callout>
  );
}
