import type { TaskSummary } from "@lazy/core/tasks/views";
import { createContext, type ReactNode, use, useState } from "react";
import { AcceptManyDialog, type Selection } from "./accept-many-dialog";

const OpenContext = createContext<((selection: Selection) => void) | null>(null);

type Props = { project: string; live: TaskSummary[]; children: ReactNode };

/** Holds the dialog above a list, because the list may go as its tasks land. `live` is the list as it is now. */
export function AcceptTogether({ project, live, children }: Props): ReactNode {
  const [selection, open] = useState<Selection | null>(null);
  return (
    <OpenContext value={open}>
      {children}
      {selection && (
        <AcceptManyDialog project={project} live={live} {...selection} onClose={() => open(null)} />
      )}
    </OpenContext>
  );
}

export function useAcceptTogether(): (selection: Selection) => void {
  const open = use(OpenContext);
  if (!open) throw new Error("Only a list inside AcceptTogether can accept its tasks.");
  return open;
}
