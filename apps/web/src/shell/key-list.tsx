import { type ReactNode, useState } from "react";
import { useCommands } from "@/ui/commands";
import { Dialog } from "@/ui/dialog";
import { keyName, modEnter, useKey, withMod } from "@/ui/keys";

function Keys() {
  const keys = [
    ...useCommands().flatMap(({ name, hotkey }) => (hotkey ? [[name, keyName(hotkey)]] : [])),
    ["Find a task or an action", withMod("K")],
    ["Send a form", modEnter()],
    ["Leave a box or a dialog", "Esc"],
  ];
  return (
    <dl className="gap-x-8 sm:columns-2">
      {keys.map(([what, key]) => (
        <div key={what} className="flex break-inside-avoid justify-between gap-4 border-b py-1.5">
          <dt>{what}</dt>
          <dd className="shrink-0">
            <kbd className="rounded-sm bg-hover px-1.5 py-0.5 font-sans text-xs">{key}</kbd>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function KeyList(): ReactNode {
  const [open, setOpen] = useState(false);
  useKey("?", () => setOpen(true), "Show the keys");
  if (!open) return null;
  return (
    <Dialog
      title="Keys on this page"
      description="They work outside boxes. A single key only moves about, and never changes a task."
      onClose={() => setOpen(false)}
    >
      <Keys />
    </Dialog>
  );
}
