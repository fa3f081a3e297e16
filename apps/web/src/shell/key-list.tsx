import { type ReactNode, useState } from "react";
import { Dialog } from "@/ui/dialog";
import { modEnter, useKey } from "@/ui/keys";

export function KeyList(): ReactNode {
  const [open, setOpen] = useState(false);
  useKey("?", () => setOpen(true));
  if (!open) return null;
  const keys = {
    "New task": "C",
    "Search the tasks": "/",
    "Next or previous task in the list": "J / K",
    "Go to a tab": "1 – 6",
    Start: "S",
    "Resume, or reopen": "R",
    Stop: "Shift S",
    "Write feedback": "F",
    "Write a note": "N",
    "Ask a question": "Q",
    Edit: "E",
    Move: "M",
    Sync: "Y",
    "Have it reviewed": "V",
    Accept: "A",
    Close: "X",
    Reject: "Shift X",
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
