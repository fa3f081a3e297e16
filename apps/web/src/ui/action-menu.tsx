import { Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Kbd, keyName, useKey } from "./keys";

export type Action = { name: string; hotkey?: string; act: () => void };

function Hotkey({ name, hotkey, act }: Action): ReactNode {
  useKey(hotkey, act, name);
  return null;
}

/** The less common actions. Their keys work while the menu is closed. */
export function ActionMenu({ actions }: { actions: Action[] }): ReactNode {
  if (actions.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      {actions.map((action) => (
        <Hotkey key={action.name} {...action} />
      ))}
      <DropdownMenu.Trigger asChild>
        <Button icon={Ellipsis} aria-label="More actions" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          className="z-50 min-w-44 rounded-lg border bg-panel p-1 shadow-lg"
        >
          {actions.map(({ name, hotkey, act }) => (
            <DropdownMenu.Item
              key={name}
              onSelect={act}
              className="flex h-7 cursor-default items-center justify-between gap-4 rounded-md px-2 outline-none pointer-coarse:h-10 data-highlighted:bg-hover"
            >
              {name}
              {hotkey && <Kbd>{keyName(hotkey)}</Kbd>}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
