import { describePlace } from "@lazy/core/accept/queue";
import { isInForgeQueue } from "@lazy/core/forge/merge-reasons";
import type { AcceptView } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { useMutation } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { TaskLinks } from "@/tasks/task-links";
import { Button } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { isQueued } from "./queued";

const NAMED = 6;

function Progress({ accept: { queue, checking, target, reasons } }: { accept: AcceptView }) {
  const { project, evidence } = useOpenTask().task;
  if (reasons.length > 0) return <Points points={reasons.map(({ message }) => message)} />;
  if (!queue) return "Lazy is looking for the task that it fails with. The queue goes on without it.";
  if (queue.stacked_with.length > 0)
    return (
      <>
        Being checked together with <TaskLinks project={project} codes={queue.stacked_with} most={NAMED} />.
        It lands if that passes.
      </>
    );
  // The only check that an accept waits for and that its task does not show is the bare target's.
  if (checking)
    return evidence.check?.state === "running"
      ? `Running the project's check on the merge with ${target}. It lands if that passes.`
      : `Checking whether ${target} passes by itself.`;
  return queue.place > 1
    ? `It waits for ${plural(queue.place - 1, "task")} ahead of it.`
    : "It is next to land.";
}

function titleOf({ queue, target, reasons }: AcceptView): string {
  if (isInForgeQueue(reasons)) return `In the merge queue for ${target}`;
  if (!queue) return `Its check has failed on ${target}`;
  return reasons.length > 0
    ? `Still trying to land on ${target}`
    : describePlace({ ...queue, stacked_with: [] }, target);
}

/** Where an accept that is under way stands, and the way to take it back. */
export function QueueNotice({ accept }: { accept: AcceptView }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const withdraw = useMutation(useTRPC().tasks.withdraw.mutationOptions({ onSettled: refresh }));
  const { id, queue, reasons } = accept;
  const isOnTrack = reasons.length === 0 ? queue !== null : reasons.length === 1 && isInForgeQueue(reasons);
  const action = isQueued(task) && (
    <Button
      icon={Undo2}
      hotkey="w"
      busy={withdraw.isPending}
      // One key for each accept, so that a repeat cannot take a later one out.
      onClick={() => withdraw.mutate({ ...which, idempotency_key: `withdraw ${id}` })}
    >
      Take out of the queue
    </Button>
  );
  return (
    <>
      <Callout tone={isOnTrack ? "info" : "warning"} title={titleOf(accept)} action={action}>
        <div className="max-h-32 overflow-y-auto">
          <Progress accept={accept} />
        </div>
      </Callout>
      <Failure error={withdraw.error} />
    </>
  );
}
