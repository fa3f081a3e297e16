import type { ClusterProgress, Ref } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import { TaskLinks } from "@/tasks/task-links";

const NAMED = 6;

export function ProgressLine({
  project,
  progress,
}: {
  project: string;
  progress: ClusterProgress;
}): ReactNode {
  const { accepted, total, closed, running, deferred, reverted, left_unfinished } = progress;
  const named = (word: string, refs: Ref[]) =>
    refs.length > 0 && (
      <span className="wrap-anywhere">
        {word}: <TaskLinks project={project} codes={refs.map(({ code }) => code)} most={NAMED} />
      </span>
    );
  const part = (count: number, colour: string) => (
    <span className={colour} style={{ width: `${(100 * count) / Math.max(total, 1)}%` }} />
  );
  return (
    <p
      role="status"
      aria-label="Progress"
      className="flex max-h-16 flex-wrap items-center overflow-y-auto gap-x-4 gap-y-1 text-soft"
    >
      <span className="flex items-center gap-2 font-medium text-ink">
        <span aria-hidden className="flex h-1.5 w-20 overflow-hidden rounded-full bg-hover">
          {part(accepted, "bg-good")}
          {part(running.length, "bg-accent")}
          {part(deferred.length + left_unfinished.length, "bg-warn")}
        </span>
        {accepted} of {total} accepted
      </span>
      {named(
        "Running",
        running.filter(({ status }) => status !== "merging"),
      )}
      {named(
        "Landing",
        running.filter(({ status }) => status === "merging"),
      )}
      {named("Deferred", deferred)}
      {named("Reverted", reverted)}
      {named("Left unfinished", left_unfinished)}
      {closed > 0 && <span>{closed} closed</span>}
    </p>
  );
}
