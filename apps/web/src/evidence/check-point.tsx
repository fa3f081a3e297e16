import { type CheckView, describeCheck, isFailing } from "@lazy/core/evidence/checks";
import { needsSyncFirst } from "@lazy/core/evidence/sync-first";
import { plural } from "@lazy/core/text/plural";
import { useMutation } from "@tanstack/react-query";
import { ChevronRight, CircleDashed, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { newKey } from "@/client/draft-store";
import { useTRPC } from "@/client/trpc";
import { offersUnblock } from "@/queue/queued";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { TaskLinks } from "@/tasks/task-links";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { Duration } from "@/ui/time";
import { BlameAdvice } from "./blame-advice";
import { CheckRuns } from "./check-runs";
import { checkLook } from "./evidence-marks";
import { Point } from "./point";

const NAMED = 6;

function Finding({ check }: { check: CheckView }) {
  const { project } = useOpenTask().task;
  const { command, started_at, problem, missing, stacked_with } = check;
  const onStack = stacked_with.length > 0 && ` on a stack of ${stacked_with.length + 1} tasks`;
  const what = command ? (
    <code title={command} className="inline-block max-w-36 truncate align-bottom text-xs/5">
      {command}
    </code>
  ) : (
    "It"
  );
  if (!check.result)
    return started_at ? (
      <>
        {what} has run for <Duration from={started_at} to={null} />
        {onStack}.
      </>
    ) : (
      <>
        {what} waits for a worker{onStack && `, to run${onStack}`}.
      </>
    );
  return (
    <>
      {what} {describeCheck(check)}.
      {problem?.includes("did not finish") && <p className="text-faint">{problem}</p>}
      {check.result === "passed" && !check.flaky && check.earlier_failures > 0 && (
        <span className="text-faint"> {plural(check.earlier_failures, "earlier run")} failed.</span>
      )}
      {onStack && (
        <p>
          It ran once{onStack}: this one with{" "}
          <TaskLinks project={project} codes={stacked_with} most={NAMED} />.
        </p>
      )}
      {isFailing(check) && <BlameAdvice check={check} />}
      {missing && (
        <p className="line-clamp-3 whitespace-pre-wrap text-warn">
          It ran without all that the project asks for. {missing}
        </p>
      )}
    </>
  );
}

/** The project's check. Its output opens by itself only if it `hasRoom`, and so pushes no other risk out of view. */
export function CheckPoint({ hasRoom }: { hasRoom: boolean }): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const trpc = useTRPC();
  const start = useMutation(trpc.checks.start.mutationOptions({ onSettled: refresh }));
  const mend = useMutation(trpc.tasks.unblock.mutationOptions({ onSettled: refresh }));
  const stop = useMutation(trpc.checks.stop.mutationOptions({ onSettled: refresh }));
  const error = start.error ?? stop.error ?? mend.error;
  const [chosen, choose] = useState<boolean>();
  const { check, check_command } = task.evidence;
  const isOpen = chosen ?? (hasRoom && (isFailing(check) || check?.state === "running"));
  const failure = error && (
    <div className="px-3 pb-2.5">
      <Failure error={error} />
    </div>
  );
  const run = task.actions.includes("check") && check?.state !== "running" && (
    <Button
      hotkey="k"
      tone={check?.state === "passed" || isFailing(check) ? "quiet" : "plain"}
      busy={start.isPending}
      onClick={() => {
        choose(true);
        start.mutate({ ...which, idempotency_key: newKey() });
      }}
    >
      {check ? "Check again" : "Run the check"}
    </Button>
  );
  if (!check)
    return (
      <Point
        icon={CircleDashed}
        tone="warn"
        name="Not checked"
        aside={run && <div className="-my-1 -mr-1.5">{run}</div>}
        below={failure}
      >
        {check_command ? (
          "Lazy has not run the project's check on this work."
        ) : (
          <>
            Lazy ran no tests, because the project has no check.{" "}
            <Link className="link" href={`/${task.project}/settings/doctor`}>
              Set one up
            </Link>
          </>
        )}
      </Point>
    );
  const { icon, tone, word } = checkLook(check);
  const blamesTarget = isFailing(check) && check.blame?.kind === "target";
  const isForAgent = isFailing(check) && !blamesTarget && !needsSyncFirst(task) && offersUnblock(task);
  // A stack's check is not one task's to stop. Its way out is to leave the queue.
  const mayStop =
    check.state === "running" && check.stacked_with.length === 0 && task.actions.includes("comment");
  return (
    <Point
      icon={blamesTarget ? TriangleAlert : icon}
      tone={check.missing || blamesTarget ? "warn" : tone}
      name={blamesTarget ? "Target failed" : `Check ${word.toLowerCase()}`}
      aside={
        <div className="-my-1 -mr-1.5 flex">
          {run}
          {mayStop && (
            <Button tone="quiet" hotkey="shift+k" busy={stop.isPending} onClick={() => stop.mutate(which)}>
              Stop the check
            </Button>
          )}
          <Button tone="quiet" aria-expanded={isOpen} className="group" onClick={() => choose(!isOpen)}>
            Output
            <ChevronRight className="size-3 transition-transform group-aria-expanded:rotate-90" />
          </Button>
        </div>
      }
      below={
        <>
          {isOpen && <CheckRuns key={check.id} latest={check} />}
          {failure}
          {isOpen && isForAgent && (
            <div className="flex justify-end px-3 pb-2.5">
              <Button
                busy={mend.isPending}
                onClick={() =>
                  mend.mutate({ ...which, plan: task.planning, feedback: "", idempotency_key: newKey() })
                }
              >
                Send the failure to the agent
              </Button>
            </div>
          )}
        </>
      }
    >
      <Finding check={check} />
    </Point>
  );
}
