import { useMutation, useMutationState } from "@tanstack/react-query";
import { useTRPC } from "@/client/trpc";
import { useOpenTask } from "./open-task";

/** Starts the open task, and follows its latest start, which the new task form may have sent. */
export function useStart(): { start: () => void; starting: boolean; refusal: unknown } {
  const { task, which, refresh } = useOpenTask();
  const procedure = useTRPC().tasks.start;
  const mutation = useMutation(procedure.mutationOptions({ onSettled: refresh }));
  const latest = useMutationState({
    filters: {
      mutationKey: procedure.mutationKey(),
      predicate: ({ state }) => JSON.stringify(state.variables) === JSON.stringify(which),
    },
  }).at(-1);
  return {
    start: () => mutation.mutate(which),
    starting: latest?.status === "pending",
    refusal: task.actions.includes("start") ? latest?.error : null,
  };
}
