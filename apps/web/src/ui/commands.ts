import { useEffect, useEffectEvent, useSyncExternalStore } from "react";

// What the page in view can do. The palette and the list of keys both read it, so neither can go stale.

/** `isAction`: it changes something, or leads to that. */
type Traits = { hotkey: string | undefined; isAction: boolean };

export type Command = Traits & { name: string; act: () => void };

let commands: Command[] = [];
const listeners = new Set<() => void>();

function publish(next: Command[]): void {
  commands = next;
  for (const notify of listeners) notify();
}

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

/** With no name, it is not listed. */
export function useListed(name: string | undefined, { hotkey, isAction }: Traits, act: () => void): void {
  const latest = useEffectEvent(act);
  useEffect(() => {
    if (!name) return;
    const command = { name, hotkey, isAction, act: () => latest() };
    publish([...commands, command]);
    return () => publish(commands.filter((other) => other !== command));
  }, [name, hotkey, isAction]);
}

export function useCommands(): Command[] {
  const all = useSyncExternalStore(subscribe, () => commands);
  return [...new Map(all.map((command) => [command.name, command])).values()];
}
