import { type CheckView, describeCheck, isFailing } from "@lazy/core/evidence/checks";
import { plural } from "@lazy/core/text/plural";
import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, CircleDashed } from "lucide-react";
import { type ReactNode, useState } from "react";
import { newKey } from "@/client/draft-store";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { Log } from "@/ui/log";
import { Ago, Duration } from "@/ui/time";
import { checkLook } from "./evidence-marks";
import { Point } from "./point";
import { useCheckOutput } from "./use-check-output";

const CAUSES = { final: "After the final", asked: "On request", accept: "At an accept" };

const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function Output({ check }: { check: CheckView }) {
  const text = useCheckOutput(check.id) || check.output;
  return (
    <Log label="Output of the check" text={text || (check.result ? "It printed nothing." : "Nothing yet.")} />
  );
}

/** The latest check's output, or that of an earlier one that is picked. */
function Runs({ latest }: { latest: CheckView }) {
  const { which } = useOpenTask();
  const client = useTRPCClient();
  const { data = [] } = useQuery({
    queryKey: ["checks", latest.id],
    queryFn: () => client.checks.list.query(which),
  });
  const [picked, pick] = useState(latest.id);
  const checks = [latest, ...data.filter(({ id }) => id !== latest.id)];
  const shown = checks.find(({ id }) => id === picked) ?? latest;
  return (
    <>
      <Output key={shown.id} check={shown} />
      <ol aria-label="Runs of the check" className="mx-1.5 mb-1.5 max-h-32 overflow-y-auto text-xs">
        {checks.map((check) => (
          <li key={check.id}>
            <button
              type="button"
              aria-current={check === shown}
              onClick={() => pick(check.id)}
              className={clsx(
                "flex w-full flex-wrap gap-x-3 rounded-md px-1.5 py-1 text-left -outline-offset-2 hover:bg-hover",
                check === shown ? "text-ink" : "text-faint",
              )}
            >
              <span className="w-14 font-medium">{sentence(check.result ?? "running")}</span>
              <span className="flex-1">
                {CAUSES[check.cause]}, <code>{check.head.slice(0, 7)}</code> merged with {check.target} at{" "}
                <code>{check.onto.slice(0, 7)}</code>
              </span>
              {check.started_at && <Ago at={check.started_at} />}
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}

function Finding({ check }: { check: CheckView }) {
  const { command, started_at, problem, missing } = check;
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
        {what} has run for <Duration from={started_at} to={null} />.
      </>
    ) : (
      <>{what} waits for a worker.</>
    );
  return (
    <>
      {what} {describeCheck(check)}.
      {problem?.includes("did not finish") && <p className="text-faint">{problem}</p>}
      {check.result === "passed" && !check.flaky && check.earlier_failures > 0 && (
        <span className="text-faint"> {plural(check.earlier_failures, "earlier run")} failed.</span>
      )}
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
  return (
    <Point
      icon={icon}
      tone={check.missing ? "warn" : tone}
      name={`Check ${word.toLowerCase()}`}
      aside={
        <div className="-my-1 -mr-1.5 flex">
          {run}
          {check.state === "running" && task.actions.includes("comment") && (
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
          {isOpen && <Runs key={check.id} latest={check} />}
          {failure}
          {isOpen && isFailing(check) && task.actions.includes("unblock") && (
            <div className="flex justify-end px-3 pb-2.5">
              <Button
                busy={mend.isPending}
                onClick={() => mend.mutate({ ...which, feedback: "", idempotency_key: newKey() })}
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
