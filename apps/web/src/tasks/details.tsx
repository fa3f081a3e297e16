import type { ReactNode } from "react";
import { Tokens } from "@/turns/tokens";
import { Ago } from "@/ui/time";
import { useOpenTask } from "./open-task";

export function Details(): ReactNode {
  const { task } = useOpenTask();
  const usages = task.turns.map((turn) => turn.usage);
  const details: Record<string, ReactNode> = {
    Owner: task.owner,
    Type: task.type,
    Agent: task.agent,
    Model: task.scripted ? "Scripted" : (task.model ?? usages.at(-1)?.models.join(", ")),
    Effort: task.effort,
    Tokens: usages.some((usage) => usage.requests > 0) && <Tokens usages={usages} />,
    Created: <Ago at={task.created_at} />,
  };
  return (
    <aside aria-label="Details" className="shrink-0 max-lg:border-t max-lg:pt-5 lg:ml-auto lg:w-60">
      <dl className="flex flex-col gap-2">
        {Object.entries(details).map(
          ([name, value]) =>
            value && (
              <div key={name} className="flex gap-3">
                <dt className="w-16 shrink-0 text-faint">{name}</dt>
                <dd className="wrap-anywhere min-w-0">{value}</dd>
              </div>
            ),
        )}
      </dl>
    </aside>
  );
}
