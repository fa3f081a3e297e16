import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { ConfirmButton } from "@/ui/confirm-button";
import { useOpenTask } from "./open-task";

/** For text that only happens to equal a secret, where the work must land by a pull request. */
export function SubmitAnyway(): ReactNode {
  const { task, which, refresh } = useOpenTask();
  const submit = useMutation(useTRPC().tasks.submit.mutationOptions({ onSettled: refresh }));
  const hasSecret = [...task.accept_blockers, ...task.accept_warnings].some(({ code }) =>
    code.startsWith("secret"),
  );
  const isPushed = [task.pull_request, task.submitted_branch].some((copy) => copy?.head === task.head);
  if (!hasSecret || !task.actions.includes("submit") || isPushed) return null;
  return (
    <div className="flex justify-end">
      <ConfirmButton
        verb="Submit anyway"
        subject="with the secret"
        consequence="Its commits go to the origin as they are, where everyone who can read the repository can read the secret. This is recorded under your name."
        mutation={submit}
        onConfirm={() => submit.mutate({ ...which, override_secret: true })}
      />
    </div>
  );
}
