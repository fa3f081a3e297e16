import { describeAdoption, shownBranch } from "@lazy/core/forge/adoption";
import type { Resolved } from "@lazy/core/review/choices";
import type { ReactNode } from "react";
import { PreviewLinks } from "@/previews/preview-buttons";
import { Cost, Tokens } from "@/turns/tokens";
import { ExternalLink } from "@/ui/external-link";
import { Link } from "@/ui/link";
import { Ago } from "@/ui/time";
import { useOpenTask } from "./open-task";
import { Tags } from "./tags";

function Inherited({ setting: { value, source, from } }: { setting: Resolved<string | boolean> }) {
  const origin = { task: "", ancestor: `from ${from}`, settings: "from settings" }[source];
  return (
    <>
      {typeof value === "string" ? value : value ? "on" : "off"}{" "}
      <span className="text-faint text-xs">{origin}</span>
    </>
  );
}

export function Details(): ReactNode {
  const { task } = useOpenTask();
  const { usage, issue } = task;
  const details: Record<string, ReactNode> = {
    Owner: task.owner,
    Schedule: task.schedule && (
      <Link href={`/${task.project}/schedules#${task.schedule}`} className="hover:underline">
        {task.schedule}
      </Link>
    ),
    Branch: task.branch && `${shownBranch(task)} → ${task.target}`,
    Issue:
      issue &&
      (issue.url ? <ExternalLink href={issue.url}>#{issue.number}</ExternalLink> : `#${issue.number}`),
    Adopted: task.adopted && describeAdoption(task.adopted),
    Type: task.type,
    Agent: task.agent,
    Model: task.scripted ? "Scripted" : (task.model ?? usage.models.join(", ")),
    Effort: task.effort,
    Runner: task.runner,
    Previews: task.services.length > 0 && <PreviewLinks />,
    Review: <Inherited setting={task.review.mode} />,
    Gate: <Inherited setting={task.review.gate} />,
    "Auto-fix": <Inherited setting={task.review.auto_fix} />,
    Tokens: usage.requests > 0 && <Tokens usage={usage} />,
    Cost: usage.requests > 0 && !task.scripted && <Cost usage={usage} />,
    Created: <Ago at={task.created_at} />,
    Tags: (task.tags.length > 0 || task.actions.length > 0) && <Tags />,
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
