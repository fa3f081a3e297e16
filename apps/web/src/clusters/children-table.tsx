import { isFinished } from "@lazy/core/tasks/statuses";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { type Lane, useTRPC } from "@/client/trpc";
import { taskPath } from "@/client/use-place";
import { CheckMark, FlagMark } from "@/evidence/evidence-marks";
import { useOpenTask } from "@/tasks/open-task";
import { Status } from "@/tasks/status";
import { TaskTick } from "@/tasks/task-tick";
import type { TaskSelection } from "@/tasks/use-selection";
import { Cost } from "@/turns/tokens";
import { ConfirmButton } from "@/ui/confirm-button";
import { Link } from "@/ui/link";

/** `selection` is null if there is nothing that the reader may select. */
type Selects = { selection: TaskSelection | null };

function Row({ lane, hasChecks, selection }: Selects & { lane: Lane; hasChecks: boolean }) {
  const { task, which, refresh } = useOpenTask();
  const revert = useMutation(useTRPC().tasks.revert.mutationOptions({ onSettled: refresh }));
  return (
    <tr
      className={clsx(
        "align-top *:px-3 *:py-2 has-checked:bg-accent/8 max-md:relative max-md:flex max-md:flex-wrap max-md:items-center max-md:py-1.5 max-md:*:py-0.5",
        selection && "max-md:pl-6 max-md:*:pr-1",
      )}
    >
      {selection && (
        <td className="p-0! max-md:absolute max-md:top-0 max-md:left-0">
          <span className="-my-px -mr-2 ml-1 flex">
            {!isFinished(lane.status) && <TaskTick task={lane} selection={selection} />}
          </span>
        </td>
      )}
      <th scope="row" className="w-full text-left font-normal">
        <Link href={taskPath(task.project, lane.code)} className="wrap-anywhere font-medium hover:underline">
          {lane.goal}
        </Link>{" "}
        <span className="ml-1 inline-flex align-text-top empty:hidden">
          <FlagMark flags={lane.flags} />
        </span>
        {lane.parent !== task.code && (
          <p className="mt-0.5 text-warn">Left unfinished. Its work did not land with this cluster.</p>
        )}
        {lane.drivers_verdict && (
          <p title={lane.drivers_verdict} className="wrap-anywhere mt-0.5 line-clamp-2 text-soft">
            {lane.drivers_verdict}
          </p>
        )}
      </th>
      <td className="text-soft">
        <span className="flex">
          <Status task={lane} />
        </span>
      </td>
      {hasChecks && (
        <td>
          <span className="flex h-5">
            <CheckMark check={lane.check} isBare />
          </span>
        </td>
      )}
      <td
        className="whitespace-nowrap text-soft tabular-nums md:text-right"
        title={lane.rounds_left === null ? undefined : `${lane.rounds_left} left`}
      >
        <span className="text-faint md:hidden">Rounds: </span>
        {lane.rounds_used}
      </td>
      <td className="whitespace-nowrap text-soft tabular-nums md:text-right">
        {lane.usage.requests > 0 && !task.scripted ? (
          <Cost usage={lane.usage} />
        ) : (
          <span className="text-faint max-md:hidden">–</span>
        )}
      </td>
      <td className="py-1! pr-1.5! max-md:ml-auto">
        {lane.status === "complete" && lane.parent === task.code && task.actions.includes("edit") && (
          <ConfirmButton
            verb="Revert"
            subject={lane.code}
            consequence="Its commit is backed out of the cluster, and it is reopened with its work intact."
            mutation={revert}
            onConfirm={() => revert.mutate({ ...which, task: lane.id })}
          />
        )}
      </td>
    </tr>
  );
}

export function ChildrenTable({ lanes, selection }: Selects & { lanes: Lane[] }): ReactNode {
  const hasChecks = lanes.some(({ check }) => check);
  return (
    <div className="overflow-hidden rounded-lg border">
      <table className="w-full">
        <thead className="border-b bg-inset text-faint text-xs max-md:sr-only">
          <tr className="*:whitespace-nowrap *:px-3 *:py-1.5 *:font-medium">
            {selection && (
              <th className="p-0!">
                <span className="sr-only">Selected</span>
              </th>
            )}
            <th className="text-left">Child, and the driver's verdict</th>
            <th className="text-left">Status</th>
            {hasChecks && <th className="text-left">Check</th>}
            <th className="text-right">Rounds</th>
            <th className="text-right">Cost</th>
            <th>
              <span className="sr-only">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody className="divide-y">
          {lanes.map((lane) => (
            <Row key={lane.id} lane={lane} hasChecks={hasChecks} selection={selection} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
