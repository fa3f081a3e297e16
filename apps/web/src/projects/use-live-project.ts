import { type QueryFilters, useQueryClient } from "@tanstack/react-query";
import { useTRPCClient } from "@/client/trpc";
import { useLive } from "@/client/use-live";
import { usePlace } from "@/client/use-place";

/** Reads these queries again whenever the project or one of its tasks changes. */
export function useLiveProject(filters: QueryFilters[]): ReturnType<typeof useLive> {
  const { project } = usePlace();
  const client = useTRPCClient();
  const queries = useQueryClient();
  const refresh = () =>
    filters.map(async (filter) => {
      // A read already under way may miss this change. Cancelling it instead would starve a busy project's list.
      const reread = () => queries.invalidateQueries(filter, { cancelRefetch: false });
      if (queries.isFetching(filter)) await reread();
      await reread();
    });
  return useLive((handlers) => client.projects.live.subscribe({ project }, { ...handlers, onData: refresh }));
}
