import { type Finding, isSerious, placeOf } from "@lazy/core/review/verdict";
import type { ReviewView } from "@lazy/core/tasks/views";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ShieldAlert, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { fileAnchor } from "@/changes/file-anchor";
import { useTRPC } from "@/client/trpc";
import { offersUnblock } from "@/queue/queued";
import { Failure } from "@/shell/failure";
import { useOpenTask } from "@/tasks/open-task";
import { VERDICTS } from "@/tasks/status";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { Markdown } from "@/ui/markdown";
import { FoldedSection, Section } from "@/ui/section";

export function FindingRow({ finding }: { finding: Finding }): ReactNode {
  const { path } = useOpenTask();
  const { severity, category, file, title, description, addressed } = finding;
  return (
    <li className="flex gap-3 px-3 py-2.5">
      <span
        className={clsx(
          "w-14 shrink-0 font-medium capitalize",
          isSerious(finding) ? "text-bad" : "text-faint",
        )}
      >
        {severity}
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        {title && <p className="wrap-anywhere font-medium">{title}</p>}
        {description && <Markdown text={description} />}
        <p className="flex flex-wrap items-center gap-x-3 text-faint text-xs">
          {file && (
            <Link href={`${path}/changes#${fileAnchor(file)}`} className="link wrap-anywhere font-mono">
              {placeOf(finding)}
            </Link>
          )}
          {category}
          {addressed && <Badge>Addressed</Badge>}
        </p>
      </div>
    </li>
  );
}

function Review({ review, verdict }: { review: ReviewView; verdict: NonNullable<ReviewView["verdict"]> }) {
  const { task, which, refresh } = useOpenTask();
  const trpc = useTRPC();
  const send = useMutation(trpc.tasks.unblock.mutationOptions({ onSettled: refresh }));
  const again = useMutation(trpc.tasks.review.mutationOptions({ onSettled: refresh }));
  const { kind, turn, findings, security, data_integrity } = review;
  const isCurrent = review.head === task.head;
  const isGood = isClean(review);
  const since = review.outdated
    ? "It is older than the last feedback."
    : !isCurrent && "The branch has changed since.";
  const isUnsent =
    kind === "separate" &&
    findings.length > 0 &&
    task.turns.every((later) => later.sequence <= turn || later.kind !== "work");
  const Icon = isGood ? ShieldCheck : ShieldAlert;
  const title = `${kind === "self" ? "Self-review" : "Review"} of turn ${turn}`;
  const body = (
    <>
      <div className="rows">
        <div className="flex min-h-10 flex-wrap items-center gap-2 py-1.5 pr-1.5 pl-3">
          <Icon className={isGood ? "text-good" : "text-warn"} />
          <span className="font-medium">{VERDICTS[verdict]}</span>
          <span className="flex-1 text-faint text-xs">{since}</span>
          {task.actions.includes("review") && kind === "separate" && (since || verdict === "failed") && (
            <Button busy={again.isPending} onClick={() => again.mutate(which)}>
              Review again
            </Button>
          )}
          {offersUnblock(task) && isUnsent && (
            <Button
              busy={send.isPending}
              onClick={() => send.mutate({ ...which, plan: task.planning, feedback: "" })}
            >
              Send findings to the agent
            </Button>
          )}
        </div>
        {findings.length > 0 && (
          <ul aria-label="Findings" className="divide-y">
            {[...findings.entries()].map(([at, finding]) => (
              <FindingRow key={at} finding={finding} />
            ))}
          </ul>
        )}
        {security && (
          <dl className="grid gap-x-3 gap-y-1 px-3 py-2.5 text-soft sm:grid-cols-[6rem_1fr]">
            <dt className="text-faint">Security</dt>
            <dd className="wrap-anywhere whitespace-pre-wrap">{security}</dd>
            <dt className="text-faint">Data integrity</dt>
            <dd className="wrap-anywhere whitespace-pre-wrap">{data_integrity}</dd>
          </dl>
        )}
      </div>
      <Failure error={send.error ?? again.error} />
    </>
  );
  return isRoutine(review) ? (
    <FoldedSection title={title} gist={`Clean, says its author. ${since || ""}`}>
      {body}
    </FoldedSection>
  ) : (
    <Section title={title}>{body}</Section>
  );
}

const isClean = ({ verdict, findings }: ReviewView) => verdict === "clean" && !findings.some(isSerious);

/** An author that finds nothing wrong with its own work is no news. */
const isRoutine = (review: ReviewView) => review.kind === "self" && isClean(review);

/** The latest separate review, and a self-review that came after it: those that are routine, or the others. */
export function ReviewSection({ routine }: { routine: boolean }): ReactNode {
  const { reviews, review: settings } = useOpenTask().task;
  const ended = reviews.filter(
    ({ kind, verdict }) =>
      verdict && (kind === "separate" || verdict !== "failed" || settings.gate.value === "always"),
  );
  const shown = new Set([ended.findLast(({ kind }) => kind === "separate"), ended.at(-1)]);
  return [...shown].map(
    (review) =>
      review?.verdict &&
      isRoutine(review) === routine && <Review key={review.turn} review={review} verdict={review.verdict} />,
  );
}
