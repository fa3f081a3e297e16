import type { CheckView } from "@lazy/core/evidence/checks";
import { plural } from "@lazy/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";
import { Log } from "@/ui/log";
import { Ago } from "@/ui/time";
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
export function CheckRuns({ latest }: { latest: CheckView }): ReactNode {
  const { task, which } = useOpenTask();
  const client = useTRPCClient();
  const { data = [] } = useQuery({
    // The members of a stack share their latest check.
    queryKey: ["checks", task.id, latest.id],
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
                {CAUSES[check.cause]}, <code>{check.head.slice(0, 7)}</code>
                {check.stacked_with.length > 0 && ` and ${plural(check.stacked_with.length, "other task")}`}{" "}
                merged with {check.target} at <code>{check.onto.slice(0, 7)}</code>
              </span>
              {check.started_at && <Ago at={check.started_at} />}
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}
