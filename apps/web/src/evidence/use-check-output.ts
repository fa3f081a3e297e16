import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type CheckReading, useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "@/tasks/open-task";

const PAUSE_MS = 200;

/** All that a check has printed. While it runs, each read is a long poll that appends to the last. */
export function useCheckOutput(id: string): string | undefined {
  const { which } = useOpenTask();
  const { checks } = useTRPCClient();
  const queries = useQueryClient();
  const queryKey = ["check", id];
  const { data } = useQuery({
    queryKey,
    async queryFn({ signal }): Promise<CheckReading> {
      const last = queries.getQueryData<CheckReading>(queryKey);
      const next = await checks.read.query({ ...which, check_id: id, cursor: last?.cursor }, { signal });
      return last?.cursor.startsWith("0.") === false ? { ...next, output: last.output + next.output } : next;
    },
    refetchInterval: ({ state: { data, error } }) =>
      data && (data.has_more || !data.check.result) ? (error ? 10 * PAUSE_MS : PAUSE_MS) : false,
    structuralSharing: false,
  });
  return data?.output;
}
