import type { AcceptsView } from "@lazy/core/accept/queue";
import { type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useTRPCClient } from "@/client/trpc";

/** The server answers early only once all have ended, so this is how late one's result can show. */
const WAIT_MS = 1500;
const PAUSE_MS = 200;

/** What has become of these accepts, until all have ended. */
export function useAccepts(project: string, accept_ids: string[]): UseQueryResult<AcceptsView> {
  const { tasks } = useTRPCClient();
  const queries = useQueryClient();
  const queryKey = ["accepts", accept_ids];
  return useQuery({
    queryKey,
    queryFn({ signal }) {
      const timeout_ms = queries.getQueryData(queryKey) ? WAIT_MS : 0;
      return tasks.awaitAccepts.query({ project, accept_ids, timeout_ms }, { signal });
    },
    refetchInterval: ({ state: { data, error } }) =>
      data?.landing.length === 0 ? false : error ? 10 * PAUSE_MS : PAUSE_MS,
  });
}
