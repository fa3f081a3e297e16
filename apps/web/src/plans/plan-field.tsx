import type { ReactNode } from "react";
import type { Draft } from "@/client/use-draft";
import { CheckField } from "@/ui/field";

export function PlanField({ fields, isCluster }: { fields: Draft; isCluster: boolean }): ReactNode {
  return (
    <CheckField
      label="Plan first"
      hint={
        isCluster
          ? "The driver proposes its children, and starts none until you approve."
          : "The agent says what it would do, and changes nothing until you approve."
      }
      checked={Boolean(fields.typed("plan"))}
      onChange={({ target }) => fields.set({ plan: target.checked ? "yes" : "" })}
    />
  );
}
