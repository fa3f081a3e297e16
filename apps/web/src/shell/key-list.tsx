import { type ReactNode, useState } from "react";
import { Dialog } from "@/ui/dialog";
import { modEnter, useKey } from "@/ui/keys";

export function KeyList(): ReactNode {
  const [open, setOpen] = useState(false);
  useKey("?", () => setOpen(true));
  if (!open) return null;
  const keys = {
    "New task": "C",
    "Next or previous task in the list": "J / K",
    "Overview, Turns, Changes, Commits": "1 – 4",
    Start: "S",
    Stop: "Shift S",
    "Write feedback": "F",
    Accept: "A",
    Close: "X",
    "Send a form": modEnter(),
    "Leave the feedback box or a dialog": "Esc",
  };
  return (
    <Dialog
      title="Keys"
      description="Single keys work wherever you are not typing."
      onClose={() => setOpen(false)}
    >
      <dl className="divide-y">
        {Object.entries(keys).map(([what, key]) => (
          <div key={what} className="flex justify-between gap-4 py-1.5">
            <dt>{what}</dt>
            <dd>
              <kbd className="rounded-sm bg-hover px-1.5 py-0.5 font-sans text-xs">{key}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
