import { isParked } from "@lazy/core/tasks/statuses";
import type { TaskSummary, TaskView } from "@lazy/core/tasks/views";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { newKey } from "@/client/draft-store";
import { useTRPCClient } from "@/client/trpc";
import { type Plan, planAccepts } from "./plan-accepts";

const ASK_AGAIN_MS = 1500;

const awaitsOrigin = ({ accept_warnings }: TaskView) =>
  accept_warnings.some(({ code }) => code === "origin_unchecked");

const versionOf = (task?: TaskSummary) => `${task?.updated_at} ${task?.status} ${task?.check?.state}`;

type Options = { project: string; selected: TaskSummary[]; live: TaskSummary[]; isFixed: boolean };

/** Reads the selected tasks afresh, and again those that `live` shows to have changed, until the plan `isFixed`. */
export function usePlan({ project, selected, live, isFixed }: Options): {
  data: Plan | undefined;
  error: unknown;
  refetch: () => unknown;
} {
  const { tasks } = useTRPCClient();
  const [opening] = useState(newKey);
  const read = (some: TaskSummary[]) => ({
    queryFn: () => Promise.all(some.map(({ id }) => tasks.show.query({ project, task: id }))),
    staleTime: Infinity,
    gcTime: 0,
  });
  const parked = selected.filter(({ status }) => isParked(status));
  const first = useQuery({ queryKey: ["to accept", opening], ...read(parked) });

  const versions = new Map(live.map((task) => [task.id, versionOf(task)]));
  const unanswered = new Set(first.data?.filter(awaitsOrigin).map(({ id }) => id));
  const changed = parked.filter(
    (task) => versions.get(task.id) !== versionOf(task) || unanswered.has(task.id),
  );
  const again = useQuery({
    queryKey: ["to accept", opening, changed.map(({ id }) => `${id} ${versions.get(id)}`)],
    ...read(changed),
    enabled: first.isSuccess && !isFixed,
    placeholderData: keepPreviousData,
    // A read waits only briefly for the origin, and a later one gets its answer.
    refetchInterval: ({ state: { data } }) => Boolean(data?.some(awaitsOrigin)) && ASK_AGAIN_MS,
  });

  const find = (views: TaskView[] | undefined, { id }: TaskSummary) => views?.find((view) => view.id === id);
  const candidates = selected.map((summary) => ({
    summary,
    first: find(first.data, summary),
    now: find(again.data, summary),
  }));
  return { data: first.data && planAccepts(candidates), error: first.error, refetch: first.refetch };
}
