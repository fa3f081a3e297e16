import { type QueryFilters, useQueryClient } from "@tanstack/react-query";

/** What a live stream does on a signal. */
export function useReread(filters: QueryFilters[]): () => void {
  const queries = useQueryClient();
  return () =>
    filters.map(async (filter) => {
      // A read already under way may miss this change. Cancelling it instead would starve a busy project's list.
      const reread = () => queries.invalidateQueries(filter, { cancelRefetch: false });
      if (queries.isFetching(filter)) await reread();
      await reread();
    });
}
