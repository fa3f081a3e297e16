import type { KeyboardEvent, ReactNode } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { useListed } from "./commands";

const TAKES_TEXT = "textarea, select, input:not([type=checkbox])";

/** A key that acts on the page: not while typing, nor behind an open dialog or menu. With a name, it is in the palette too. */
export function useKey(key: string | undefined, act: () => void, name?: string): void {
  useListed(name, key, act);
  useHotkeys(key ?? "", act, {
    enabled: key !== undefined,
    useKey: true,
    enableOnFormTags: true,
    preventDefault: true,
    // Some keyboards need Shift for these.
    ignoreModifiers: key === "?" || key === "/",
    ignoreEventWhen: ({ target }) =>
      (target instanceof Element && target.matches(TAKES_TEXT)) ||
      document.querySelector("[role=dialog], [role=menu]") !== null,
  });
}

/** For a form's `onKeyDown`: Ctrl-Enter or Cmd-Enter presses its submit button. */
export function submitOnModEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLButtonElement>("[type=submit]")?.click();
}

export function withMod(key: string): string {
  return `${navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl"} ${key}`;
}

export function modEnter(): string {
  return withMod("Enter");
}

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <span aria-hidden className="ml-0.5 max-md:hidden pointer-coarse:hidden">
      <kbd className="block min-w-4 rounded-sm px-1 inset-ring inset-ring-current/25 text-center font-normal font-sans text-[0.6875rem] leading-4">
        {children}
      </kbd>
    </span>
  );
}

export function keyName(key: string): string {
  return key.toUpperCase().replace("SHIFT+", "⇧");
}
