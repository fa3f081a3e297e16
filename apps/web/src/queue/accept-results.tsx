import { PARTIAL_CHECK } from "@lazy/core/accept/warnings";
import type { Reason } from "@lazy/core/errors";
import { isInForgeQueue } from "@lazy/core/forge/merge-reasons";
import type { AcceptView, TaskView } from "@lazy/core/tasks/views";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Clock, LoaderCircle, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { type AcceptsReceipt, useTRPC } from "@/client/trpc";
import { BlameLinks } from "@/evidence/blame-links";
import { Failure } from "@/shell/failure";
import { reasonText } from "@/tasks/reason-text";
import { QueueRow } from "./queue-row";
import { isWithdrawal } from "./queued";
import { useAccepts } from "./use-accepts";

function Refused({ task, reasons }: { task: TaskView; reasons: Reason[] }) {
  const { project, id } = task;
  // A reason is only words. The task knows which tasks they name.
  const enabled = reasons.some(({ code }) => code === "check_failed");
  const { data } = useQuery(useTRPC().tasks.show.queryOptions({ project, task: id }, { enabled }));
  const isTakenOut = isWithdrawal(reasons);
  return (
    <QueueRow
      project={project}
      task={task}
      mark={isTakenOut ? <Undo2 /> : <CircleAlert className="text-bad" />}
      aside={isTakenOut ? "Taken out" : "Refused"}
    >
      {[...new Set(reasons.map(reasonText))].map((text) => (
        <p key={text}>
          <BlameLinks project={project} blame={data?.evidence.check?.blame} text={text} />
        </p>
      ))}
    </QueueRow>
  );
}

function Landed({ task, accept: { commit, target, warnings } }: { task: TaskView; accept: AcceptView }) {
  const partial = warnings.find(({ code }) => code === PARTIAL_CHECK);
  const where = (
    <span title={`On ${target}`}>
      {commit ? "Landed as" : "Landed, and since reverted"} <code>{commit?.slice(0, 7)}</code>
    </span>
  );
  return (
    <QueueRow project={task.project} task={task} mark={<CircleCheck className="text-good" />} aside={where}>
      {partial && <p className="whitespace-pre-wrap text-warn">{partial.message}</p>}
    </QueueRow>
  );
}

function progressOf({ queue, checking, reasons }: AcceptView): string {
  if (isInForgeQueue(reasons)) return "In the merge queue";
  if (!queue) return "Failed. Looking for the cause";
  if (!checking) return `${queue.place} of ${queue.length} in the queue`;
  return queue.stacked_with.length ? `Checking in a stack of ${queue.stacked_with.length + 1}` : "Checking";
}

function Landing({ task, accept }: { task: TaskView; accept: AcceptView | undefined }) {
  return (
    <QueueRow
      project={task.project}
      task={task}
      mark={accept?.checking ? <LoaderCircle className="text-warn motion-safe:animate-spin" /> : <Clock />}
      aside={accept ? progressOf(accept) : "Queued"}
    >
      {accept?.reasons.map(({ message }) => (
        <p key={message}>{message}</p>
      ))}
    </QueueRow>
  );
}

type Props = { project: string; tasks: TaskView[]; receipt: AcceptsReceipt };

/** What has become of each task that was sent, live. */
export function AcceptResults({ project, tasks, receipt }: Props): ReactNode {
  const { data, error } = useAccepts(project, receipt.accept_ids);
  const { accepted = [], landing = [] } = data ?? {};
  const refused = [...receipt.refused, ...(data?.refused ?? [])];
  const takenOut = refused.filter(({ reasons }) => isWithdrawal(reasons)).length;
  const others = {
    refused: refused.length - takenOut,
    "taken out": takenOut,
    "under way": tasks.length - accepted.length - refused.length,
  };
  return (
    <section aria-label="Results" className="flex flex-col gap-1.5">
      <p role="status" className="font-medium">
        {accepted.length} of {tasks.length} landed
        {Object.entries(others).map(([word, count]) => count > 0 && `, ${count} ${word}`)}
      </p>
      <Failure title="This may be out of date" error={error} />
      <ol className="rows">
        {tasks.map((task) => {
          const isIt = ({ code }: { code: string }) => code === task.code;
          const [landed, refusal] = [accepted.find(isIt), refused.find(isIt)];
          if (landed) return <Landed key={task.id} task={task} accept={landed} />;
          if (refusal) return <Refused key={task.id} task={task} reasons={refusal.reasons} />;
          return <Landing key={task.id} task={task} accept={landing.find(isIt)} />;
        })}
      </ol>
    </section>
  );
}
