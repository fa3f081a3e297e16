import type { Ending, TurnView } from "@lazy/core/tasks/views";
import { plural } from "@lazy/core/text/plural";
import { CircleAlert, CircleCheck, CirclePause, CircleStop, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { Status } from "@/tasks/status";
import { Callout } from "@/ui/callout";
import { Duration } from "@/ui/time";
import { Tokens } from "./tokens";

const ENDINGS: Record<Ending, { words: string; icon: LucideIcon; ink: string }> = {
  final: { words: "Done", icon: CircleCheck, ink: "text-good" },
  needs_input: { words: "Needs an answer", icon: CirclePause, ink: "text-accent" },
  undeclared: { words: "Ended without saying it was done", icon: CirclePause, ink: "text-faint" },
  stopped: { words: "Stopped", icon: CircleStop, ink: "text-faint" },
  crashed: { words: "Crashed", icon: CircleAlert, ink: "text-bad" },
  failed: { words: "Failed", icon: CircleAlert, ink: "text-bad" },
};

/** A turn's last lines: how it ended, or what it is doing now. */
export function TurnEnd({ turn }: { turn: TurnView }): ReactNode {
  const { task } = useOpenTask();
  const ending = turn.ending && ENDINGS[turn.ending];
  return (
    <>
      {turn.problem && (
        <Callout tone="error" title={`Turn ${turn.sequence} ${turn.ending ?? "has a problem"}`}>
          {turn.problem}
        </Callout>
      )}
      {!turn.problem && (
        <p className="flex flex-wrap items-center gap-x-3 py-1 text-faint text-xs">
          <span className="flex items-center gap-2 text-sm text-soft">
            {ending ? (
              <>
                <ending.icon className={ending.ink} />
                {ending.words}
              </>
            ) : (
              <Status task={task} />
            )}
          </span>
          {turn.started_at && (
            <span className="tabular-nums">
              <Duration from={turn.started_at} to={turn.ended_at} />
            </span>
          )}
          {turn.usage.requests > 0 && (
            <span>
              Tokens: <Tokens usages={[turn.usage]} />
            </span>
          )}
          {turn.uncommitted.length > 0 && (
            <span title={turn.uncommitted.join("\n")} className="text-warn">
              {plural(turn.uncommitted.length, "file")} left uncommitted
            </span>
          )}
        </p>
      )}
      {!ending && task.activity === "no_runner" && (
        <Callout tone="warning">
          No runner that can take this turn is online. It starts as soon as one is; the operator can find the
          cause in the worker's log.
        </Callout>
      )}
    </>
  );
}
