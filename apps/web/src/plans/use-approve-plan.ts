import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { type Sending, useSend } from "@/client/use-send";
import { useOpenTask } from "@/tasks/open-task";

/** Approves the plan that the page shows, and no later one. */
export function useApprovePlan(): Sending<void> {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const plan_turn = task.plan?.turn;
  return useSend(useDraft(`approve:${task.id}`), {
    send: (key) =>
      tasks.unblock.mutate({ ...which, feedback: "", plan_turn, idempotency_key: `${key} ${plan_turn}` }),
    onSettled: refresh,
  });
}
