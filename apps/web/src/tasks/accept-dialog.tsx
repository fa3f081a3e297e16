import { GATES, type Gate, lifts } from "@lazy/core/accept/gates";
import { plural } from "@lazy/core/text/plural";
import { GitMerge } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { LineCounts } from "@/changes/line-counts";
import { useTRPCClient } from "@/client/trpc";
import { useDraft } from "@/client/use-draft";
import { useSend } from "@/client/use-send";
import { AcceptEvidence } from "@/evidence/accept-evidence";
import { Failure } from "@/shell/failure";
import { Button, LinkButton } from "@/ui/button";
import { Callout, Points } from "@/ui/callout";
import { Dialog, DialogFooter } from "@/ui/dialog";
import { TextField } from "@/ui/field";
import { AcceptWarnings } from "./accept-warnings";
import { CommitMessageField, useCommitMessage } from "./commit-message-field";
import { useOpenTask } from "./open-task";
import { reasonText } from "./reason-text";

const OVERRIDES: Record<Gate, string> = {
  review: "Override the review",
  check: "Skip the check",
  secret: "Land it with the secret",
  markers: "Land it with the markers",
};

export function AcceptDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { task, which, path, refresh, readHead } = useOpenTask();
  // Fixed as the dialog opens, so that no commit arriving later is accepted unseen.
  const [head] = useState(readHead ?? task.head);
  const moved = head !== task.head;
  const [override, setOverride] = useState<Gate[]>([]);
  const { tasks } = useTRPCClient();
  const draft = useDraft(`override:${task.id}`);
  const reason = draft.bind("text");
  const message = useCommitMessage(draft, task.commit_message);
  const accept = useSend(draft, {
    send: (idempotency_key) =>
      tasks.accept.mutate({
        ...which,
        idempotency_key,
        head: head ?? undefined,
        override,
        reason: reason.value,
        message: message.text,
      }),
    onSent: onClose,
    onSettled: refresh,
  });
  // A check that could not run is only a warning, since it may run this time.
  const reasons = [
    ...task.accept_blockers,
    ...task.accept_warnings.filter((reason) => lifts("check", reason)),
  ];
  const gates = GATES.filter((gate) => reasons.some((reason) => lifts(gate, reason)));
  const isBlocked = task.accept_blockers.some((blocker) => !override.some((gate) => lifts(gate, blocker)));
  // After a lost reply, the task has moved on by this very accept, and sending it again finds that out.
  const isOvertaken = !task.actions.includes("accept") && !accept.busy && !accept.error;
  const isReady = message.isReady && !isOvertaken;
  // The origin may have moved since the page last asked.
  const askAgain = useEffectEvent(() => void refresh());
  useEffect(() => askAgain(), []);

  return (
    <Dialog
      title="Accept this task?"
      description={`Its changes land on ${task.target} ${task.landing === "merge" ? "with a merge commit over its commits" : "as one commit"}.`}
      onClose={onClose}
    >
      <div className="rounded-lg border bg-inset px-3 py-2.5">
        <p className="wrap-anywhere font-medium">{task.goal}</p>
        <p className="mt-0.5 flex items-center gap-3 text-faint text-xs">
          <code>{task.head?.slice(0, 7)}</code>
          {plural(task.diff_stat.files, "file")}
          <LineCounts {...task.diff_stat} />
        </p>
        <AcceptEvidence />
      </div>
      {isOvertaken && (
        <Callout tone="info">
          The task has moved on meanwhile, and cannot be accepted now. Close this to see where it stands.
        </Callout>
      )}
      {moved && (
        <Callout tone="warning">The branch has new commits since you last looked at its changes.</Callout>
      )}
      {accept.error ? (
        <Failure error={accept.error} />
      ) : (
        task.accept_blockers.length > 0 && (
          <Callout tone="warning" title="This stands in the way">
            <Points points={task.accept_blockers.map(reasonText)} />
          </Callout>
        )
      )}
      <AcceptWarnings />
      {!moved && <CommitMessageField message={message} onSend={() => isReady && accept.send()} />}
      {gates.map((gate) => (
        <label key={gate} className="flex flex-wrap items-center gap-x-2">
          <input
            type="checkbox"
            className="size-4 accent-accent-fill"
            checked={override.includes(gate)}
            onChange={({ target }) =>
              setOverride(
                gates.filter((other) => (other === gate ? target.checked : override.includes(other))),
              )
            }
          />
          {OVERRIDES[gate]}
          <span className="text-faint text-xs">This is recorded under your name.</span>
        </label>
      ))}
      {override.length > 0 && <TextField label="Reason" optional {...reason} />}
      <DialogFooter>
        {moved ? (
          <LinkButton tone="primary" href={`${path}/changes`} onClick={onClose}>
            Read the changes
          </LinkButton>
        ) : (
          <Button
            tone={isBlocked ? "plain" : "primary"}
            icon={GitMerge}
            busy={accept.busy}
            disabled={!isReady}
            onClick={() => accept.send()}
          >
            Accept and land
          </Button>
        )}
        <Button onClick={onClose}>Cancel</Button>
      </DialogFooter>
    </Dialog>
  );
}
