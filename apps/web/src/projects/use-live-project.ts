import type { QueryFilters } from "@tanstack/react-query";
import { useTRPCClient } from "@/client/trpc";
import { useLive } from "@/client/use-live";
import { usePlace } from "@/client/use-place";
import { useReread } from "@/client/use-reread";

/** Reads these queries again whenever the project or one of its tasks changes. */
export function useLiveProject(filters: QueryFilters[]): ReturnType<typeof useLive> {
  const { project } = usePlace();
  const client = useTRPCClient();
  const onData = useReread(filters);
  return useLive((handlers) => client.projects.live.subscribe({ project }, { ...handlers, onData }));
}
