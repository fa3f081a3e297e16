import type { Ending, TurnView } from "@lazy/core/tasks/views";
import { CircleAlert, CircleCheck, CirclePause, CircleStop, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { Status } from "@/tasks/status";
import { LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { Duration } from "@/ui/time";
import { WithCode } from "@/ui/with-code";
import { Cost, Tokens } from "./tokens";

const ENDINGS: Record<Ending, { words: string; icon: LucideIcon; ink: string }> = {
  final: { words: "Done", icon: CircleCheck, ink: "text-good" },
  needs_input: { words: "Needs an answer", icon: CirclePause, ink: "text-accent" },
  undeclared: { words: "Ended without saying it was done", icon: CirclePause, ink: "text-faint" },
  stopped: { words: "Stopped", icon: CircleStop, ink: "text-faint" },
  crashed: { words: "Crashed", icon: CircleAlert, ink: "text-bad" },
  failed: { words: "Failed", icon: CircleAlert, ink: "text-bad" },
};

export function RefusedHosts({ turn }: { turn: TurnView }): ReactNode {
  const { project } = useOpenTask().task;
  if (turn.refused_hosts.length === 0) return null;
  return (
    <Callout
      tone="warning"
      title="The sandbox was refused some hosts"
      action={<LinkButton href={`/${project}/settings#sandbox`}>Allowed hosts</LinkButton>}
    >
      {turn.refused_hosts.join(", ")}
    </Callout>
  );
}

const DONE = { plan: "Planned", ask: "Answered", review: "Reviewed", sync: "Merged" };

/** A turn's last lines: how it ended, or what it is doing now. */
export function TurnEnd({ turn }: { turn: TurnView }): ReactNode {
  const { task } = useOpenTask();
  const ending =
    turn.kind !== "work" && turn.ending === "undeclared"
      ? { ...ENDINGS.final, words: DONE[turn.kind] }
      : turn.ending && ENDINGS[turn.ending];
  return (
    <>
      {turn.problem && (
        <Callout tone="error" title={`Turn ${turn.sequence} ${turn.ending ?? "has a problem"}`}>
          {turn.problem}
        </Callout>
      )}
      <RefusedHosts turn={turn} />
      <p className="flex flex-wrap items-center gap-x-3 py-1 text-faint text-xs">
        {!turn.problem && (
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
        )}
        {!ending && task.progress && <span className="wrap-anywhere text-sm">{task.progress}</span>}
        {turn.started_at && (
          <span className="tabular-nums">
            <Duration from={turn.started_at} to={turn.ended_at} />
          </span>
        )}
        {turn.usage.requests > 0 && (
          <span>
            Tokens: <Tokens usage={turn.usage} />
          </span>
        )}
        {turn.usage.requests > 0 && !task.scripted && <Cost usage={turn.usage} />}
        {turn.snapshot && (
          <span title={turn.snapshot.summary}>{turn.snapshot.warm ? "Warm start" : "Cold start"}</span>
        )}
        {turn.ran_on && <span>On {turn.ran_on}</span>}
        {turn.key_of && <span>On the key of {turn.key_of}</span>}
        {turn.kind === "work" && turn.uncommitted.length > 0 && (
          <span className="wrap-anywhere line-clamp-2 text-warn" title={turn.uncommitted.join("\n")}>
            Left uncommitted: {turn.uncommitted.join(", ")}
          </span>
        )}
      </p>
      {!ending && task.waits_for && (
        <Callout tone="warning">
          <WithCode text={task.waits_for} />
        </Callout>
      )}
    </>
  );
}
