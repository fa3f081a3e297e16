import type { CheckState } from "@lazy/core/forge/facts";
import type { PullCommentView, PullState } from "@lazy/core/forge/views";
import { pullHeading } from "@lazy/core/forge/words";
import { CircleCheck, CircleMinus, CircleX, Clock } from "lucide-react";
import type { ReactNode } from "react";
import { useOpenTask } from "@/tasks/open-task";
import { Badge } from "@/ui/badge";
import { Callout } from "@/ui/callout";
import { ExternalLink } from "@/ui/external-link";
import { Markdown } from "@/ui/markdown";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

const STATES: Record<PullState, string> = {
  opening: "Opening",
  open: "Open",
  closed: "Closed",
  merged: "Merged",
  refused: "Refused",
  released: "No longer followed",
};

const MARKS: Record<CheckState, ReactNode> = {
  failed: <CircleX role="img" aria-label="Failed" className="text-bad" />,
  pending: <Clock role="img" aria-label="Running" className="text-warn" />,
  passed: <CircleCheck role="img" aria-label="Passed" className="text-good" />,
  skipped: <CircleMinus role="img" aria-label="Skipped" className="text-faint" />,
};

function deliveryStatus({ ignored, answered, delivered_in_turn }: PullCommentView): string {
  if (ignored) return "Not passed on";
  if (answered) return "Answered";
  return delivered_in_turn ? `Read in turn ${delivered_in_turn}` : "Pending";
}

function Comment({ comment }: { comment: PullCommentView }) {
  const { author, body, url, path, line, ignored, created_at } = comment;
  return (
    <li className="flex flex-col gap-1 px-3 py-2.5">
      <div className="flex items-center gap-2 text-xs">
        <span className="truncate font-medium">{author}</span>
        <span className="mr-auto text-faint">
          <ExternalLink href={url}>
            <Ago at={created_at} />
          </ExternalLink>
        </span>
        <Badge>{deliveryStatus(comment)}</Badge>
      </div>
      {path && <code className="wrap-anywhere text-faint text-xs">{line ? `${path}:${line}` : path}</code>}
      {ignored ? <p className="text-faint">{ignored}</p> : <Markdown text={body} />}
    </li>
  );
}

export function PullSection(): ReactNode {
  const pull = useOpenTask().task.pull_request;
  if (!pull) return null;
  const { forge, number, url, state, problem, comments } = pull;
  const order = Object.keys(MARKS);
  const checks = pull.checks.toSorted((one, other) => order.indexOf(one.state) - order.indexOf(other.state));
  return (
    <Section
      title={pullHeading(forge)}
      aside={
        <div className="flex items-center gap-2 text-xs">
          <Badge>{state === "open" && pull.mergeability === "draft" ? "Draft" : STATES[state]}</Badge>
          {url && (
            <ExternalLink href={url}>
              {forge.mark}
              {number} on {forge.name}
            </ExternalLink>
          )}
        </div>
      }
    >
      {problem && <Callout tone={state === "refused" ? "error" : "warning"}>{problem}</Callout>}
      {checks.length > 0 && (
        <ul aria-label="Checks" className="rows max-h-56 overflow-y-auto">
          {checks.map((check) => (
            <li key={`${check.name} ${check.url}`} className="flex items-center gap-2 px-3 py-1.5">
              {MARKS[check.state]}
              <span className="min-w-0 flex-1 truncate">{check.name}</span>
              {check.url && (
                <span className="text-faint text-xs">
                  <ExternalLink href={check.url}>Details</ExternalLink>
                </span>
              )}
            </li>
          ))}
        </ul>
      )}
      {comments.length > 0 && (
        <ol aria-label="Comments" className="rows">
          {comments.map((comment) => (
            <Comment key={comment.id} comment={comment} />
          ))}
        </ol>
      )}
      {state === "open" && checks.length + comments.length === 0 && (
        <p className="text-soft">No checks or comments yet.</p>
      )}
    </Section>
  );
}
