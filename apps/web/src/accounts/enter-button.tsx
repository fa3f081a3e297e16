import type { ReactNode } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";

type Props = {
  enter: { error: unknown; isPending: boolean; isSuccess: boolean };
  isMain: boolean;
  children: string;
};

/** Submits a form that signs in. It stays busy after a success, while the next page loads. */
export function EnterButton({ enter, isMain, children }: Props): ReactNode {
  const busy = enter.isPending || enter.isSuccess;
  return (
    <>
      <Failure error={enter.error} />
      <Button type="submit" tone={isMain ? "primary" : undefined} className="h-8" busy={busy}>
        {children}
      </Button>
    </>
  );
}
