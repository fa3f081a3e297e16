import type { ComponentProps, ReactNode } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";

type Props = {
  save: { error: ComponentProps<typeof Failure>["error"]; isPending: boolean };
  onCancel(): void;
};

/** The end of a dialog's form for a credential, which the server tests before it stores it. */
export function TestAndSave({ save, onCancel }: Props): ReactNode {
  return (
    <>
      <Failure error={save.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" tone="primary" busy={save.isPending}>
          Test and save
        </Button>
      </div>
    </>
  );
}
