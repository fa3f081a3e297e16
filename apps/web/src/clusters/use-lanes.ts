import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";

const QUEUE_POLL_MS = 3000;

/** The open cluster's lanes, read again whenever the live task shows that one has changed. */
export function useLanes() {
  const { task, which } = useOpenTask();
  const { clusters } = useTRPCClient();
  const version = [task, ...task.children, ...task.left_unfinished]
    .map(({ updated_at, activity, check }) => `${updated_at}${activity}${check?.state}`)
    .join();
  return useQuery({
    queryKey: ["cluster", task.id, version],
    queryFn: () => clusters.show.query(which),
    placeholderData: keepPreviousData,
    // The queue runs checks that no task shows, as of the bare target.
    refetchInterval: task.children.some(({ status }) => status === "merging") && QUEUE_POLL_MS,
  });
}
