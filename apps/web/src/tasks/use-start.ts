import { useMutation, useMutationState, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { useTRPC } from "@/client/trpc";
import { useOpenTask } from "./open-task";

/** Starts the open task, and reports on its latest start, which the new task form may have sent. */
export function useStart(): { start: (plan: boolean) => void; starting: boolean; refusal: unknown } {
  const { task, which, refresh } = useOpenTask();
  const trpc = useTRPC();
  const mutations = useQueryClient().getMutationCache();
  const procedure = trpc.tasks.start;
  const mutation = useMutation(procedure.mutationOptions({ onSettled: refresh }));
  const latest = useMutationState({
    filters: {
      mutationKey: procedure.mutationKey(),
      predicate: ({ state }) => {
        const { project, task } = state.variables as typeof which;
        return project === which.project && task === which.task;
      },
    },
  }).at(-1);

  // Forget a refusal on leaving, so that someone who has fixed its cause does not see it again.
  useEffect(
    () => () => {
      for (const refused of mutations.findAll({
        mutationKey: trpc.tasks.start.mutationKey(),
        status: "error",
      }))
        mutations.remove(refused);
    },
    [mutations, trpc],
  );

  return {
    start: (plan) => mutation.mutate({ ...which, plan }),
    starting: latest?.status === "pending",
    refusal: task.actions.includes("start") ? latest?.error : null,
  };
}
