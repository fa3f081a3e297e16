import { toast } from "sonner";
import { useTRPCClient } from "@/client/trpc";
import { useOpenTask } from "./open-task";

/** Returns a function that syncs the open task, and says what came of it. */
export function useSync(): () => Promise<void> {
  const { which } = useOpenTask();
  const { tasks } = useTRPCClient();
  return async () => {
    const { merged, conflict } = await tasks.sync.mutate(which);
    const again = conflict?.is_last ? "" : " Sync again afterwards, for the target.";
    if (conflict) toast(`${conflict.from} conflicts. The agent is resolving that.${again}`);
    else toast(merged.length ? `Merged ${merged.join(" and ")}.` : "It is up to date.");
  };
}
