import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { useOpenTask } from "./open-task";

export function PairingNotice(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const end = useMutation(useTRPC().tasks.endPairing.mutationOptions({ onSettled: refresh }));
  if (!task.pairing) return null;
  const until = new Date(task.pairing.until).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return (
    <>
      <Callout
        tone="info"
        title={`${task.pairing.by} is working on the branch by hand`}
        action={
          task.actions.length > 0 && (
            <Button busy={end.isPending} onClick={() => end.mutate(which)}>
              End pairing
            </Button>
          )
        }
      >
        No turn starts until they finish, or until {until}. If it ends first, they can still hand their
        commits back later.
      </Callout>
      <Failure error={end.error} />
    </>
  );
}
