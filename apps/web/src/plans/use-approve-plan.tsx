import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAttachments } from "@/attachments/use-attachments";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { Failure } from "@/shell/failure";
import { chosenAgent } from "@/tasks/agent-fields";
import { useOpenTask } from "@/tasks/open-task";
import { Button } from "@/ui/button";
import { Dialog } from "@/ui/dialog";

/** Approves the plan that the page shows, and no later one. What is typed in the box is never left behind. */
export function useApprovePlan(): { button: ReactNode; outcome: ReactNode } {
  const { task, which, refresh } = useOpenTask();
  const { tasks } = useTRPCClient();
  const draft = useDraft(`feedback:${task.id}`);
  const { ids: attachments } = useAttachments(task.project, draft);
  const [isAsking, setAsking] = useState(false);
  const feedback = draft.typed("text") ?? "";
  const plan_turn = task.plan?.turn;
  const approval = useSend(draft, {
    send: (key) =>
      tasks.unblock.mutate({
        ...{ ...which, feedback, attachments, plan_turn, ...chosenAgent(draft) },
        draft_id: task.drafts.find(({ id }) => id === draft.typed("draft_id"))?.id,
        idempotency_key: `${key} approves ${plan_turn}`,
      }),
    onSettled: refresh,
  });
  const hasUnsent = feedback.trim() !== "" || attachments.length > 0;
  const close = () => setAsking(false);

  const button = task.actions.includes("unblock") && task.plan_ready && (
    <Button
      tone="primary"
      icon={Play}
      hotkey="shift+a"
      busy={approval.busy}
      onClick={() => (hasUnsent ? setAsking(true) : approval.send())}
    >
      Approve plan
    </Button>
  );
  const outcome = task.planning && (
    <>
      <Failure title="The plan was not approved" error={approval.error} />
      {isAsking && (
        <Dialog
          title="Approve the plan with what you have written?"
          description="The agent gets it as the work begins. To see a new plan first, go back and send it as a correction."
          onClose={close}
        >
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Go back</Button>
            <Button
              tone="primary"
              onClick={() => {
                close();
                approval.send();
              }}
            >
              Approve and send
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
  return { button, outcome };
}
