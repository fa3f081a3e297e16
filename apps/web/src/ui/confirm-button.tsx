import { type ReactNode, useState } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "./button";
import { Dialog } from "./dialog";

type Props = {
  verb: string;
  subject: string;
  consequence: string;
  mutation: { isPending: boolean; error: unknown };
  onConfirm: () => void;
};

export function ConfirmDialog({
  verb,
  subject,
  consequence,
  mutation,
  onConfirm,
  onClose,
}: Props & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={`${verb} ${subject}?`} description={consequence} onClose={onClose}>
      <Failure error={mutation.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button tone="danger" busy={mutation.isPending} onClick={onConfirm}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

/** A button that asks for confirmation before removing the thing in its row. */
export function ConfirmButton(props: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button tone="quiet" aria-label={`${props.verb} ${props.subject}`} onClick={() => setAsking(true)}>
        {props.verb}
      </Button>
      {asking && <ConfirmDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
