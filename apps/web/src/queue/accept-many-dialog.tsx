import type { TaskSummary } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isUnanswered } from "@/client/failure";
import { type AcceptsReceipt, useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure } from "@/shell/failure";
import { Loaded } from "@/shell/loaded";
import { Button } from "@/ui/button";
import { Dialog, DialogFooter } from "@/ui/dialog";
import { AcceptPlan, RiskCount } from "./accept-plan";
import { AcceptResults } from "./accept-results";
import { LeftOutTasks } from "./left-out-tasks";
import type { Plan } from "./plan-accepts";
import { usePlan } from "./use-plan";

/** `onQueued` gets the ids of the selected tasks that did not join the queue. */
export type Selection = { selected: TaskSummary[]; onQueued: (leftOut: string[]) => void };

type Props = Selection & { project: string; live: TaskSummary[]; onClose: () => void };

const MAY_HAVE_ARRIVED = "This may have arrived. Sending it again accepts nothing twice.";

export function AcceptManyDialog({ project, selected, live, onQueued, onClose }: Props): ReactNode {
  const { tasks } = useTRPCClient();
  // A send that is repeated must not differ, although the first may have moved its tasks on.
  const [sent, setSent] = useState<Plan | null>(null);
  const [receipt, setReceipt] = useState<AcceptsReceipt | null>(null);
  const query = usePlan({ project, selected, live, isFixed: sent !== null });
  const plan = sent ?? query.data;
  const accept = useSend<Plan, AcceptsReceipt>(useDraft(`accept-many:${project}`), {
    send(idempotency_key, shown) {
      setSent(shown);
      const heads = Object.fromEntries(shown.accepted.map(({ id, head }) => [id, head ?? ""]));
      return tasks.acceptMany
        .mutate({ project, tasks: shown.accepted.map(({ id }) => id), heads, idempotency_key })
        .catch((error: unknown) => {
          if (!isUnanswered(error) && !sent) setSent(null);
          throw error;
        });
    },
    onSent(answer, { accepted, leftOut }) {
      setReceipt(answer);
      const refused = accepted.filter(({ code }) => answer.refused.some((one) => one.code === code));
      onQueued([...refused, ...leftOut.map(({ task }) => task)].map(({ id }) => id));
    },
  });
  const count = plan?.accepted.length ?? 0;

  if (sent && receipt)
    return (
      <Dialog
        isWide
        title={`Accept of ${plural(count, "task")}`}
        description="The queue goes on if you close this. Each task's page shows where it stands."
        onClose={onClose}
      >
        <AcceptResults project={project} tasks={sent.accepted} receipt={receipt} />
        <LeftOutTasks project={project} leftOut={sent.leftOut} />
        <DialogFooter>
          <Button onClick={({ detail }) => detail < 2 && onClose()}>Done</Button>
        </DialogFooter>
      </Dialog>
    );
  const some = plan && count < selected.length ? `${count} of ` : "";
  return (
    <Dialog
      isWide
      title={plan && !count ? "Nothing to accept" : `Accept ${some}${plural(selected.length, "task")}?`}
      description={
        plan && !count
          ? "None of the selected tasks can be accepted as it is."
          : "They are queued in the order that you selected them. To edit a message or override a gate, use a task's own page."
      }
      onClose={onClose}
    >
      <Loaded query={{ ...query, data: plan }}>
        {({ accepted, leftOut }) => (
          <>
            <LeftOutTasks project={project} leftOut={leftOut} />
            <AcceptPlan tasks={accepted} />
          </>
        )}
      </Loaded>
      <DialogFooter
        above={
          <Failure error={accept.error} title={isUnanswered(accept.error) ? MAY_HAVE_ARRIVED : undefined} />
        }
      >
        {plan && count > 0 && (
          <Button
            tone="primary"
            icon={GitMerge}
            className="select-none"
            busy={accept.busy}
            // The second half of a double click that opened the dialog may fall on this button.
            onClick={({ detail }) => detail < 2 && accept.send(plan)}
          >
            Accept and land {plural(count, "task")}
          </Button>
        )}
        <Button onClick={onClose}>{sent ? "Close" : "Cancel"}</Button>
        {plan && <RiskCount tasks={plan.accepted} />}
      </DialogFooter>
    </Dialog>
  );
}
