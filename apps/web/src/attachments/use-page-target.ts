import { useEffect, useEffectEvent } from "react";
import { droppedFiles, type GivenFile, holdsFiles, pastedFiles } from "./given-files";

/** Hands `add` the files that are pasted or dropped anywhere on the page, and that no form has taken. */
export function usePageTarget(add: ((given: GivenFile[]) => void) | null): void {
  const take = useEffectEvent((event: Event, given: () => GivenFile[]) => {
    const isTaken = event.defaultPrevented || document.querySelector("[role=dialog]");
    const files = add && !isTaken ? given() : [];
    if (files.length === 0) return;
    event.preventDefault();
    add?.(files);
  });
  const isOn = add !== null;
  useEffect(() => {
    if (!isOn) return;
    const listening = new AbortController();
    const { signal } = listening;
    const isInBox = ({ target }: Event) =>
      target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement;
    window.addEventListener(
      "paste",
      (event) => isInBox(event) || take(event, () => pastedFiles(event.clipboardData)),
      { signal },
    );
    window.addEventListener("dragover", (event) => holdsFiles(event.dataTransfer) && event.preventDefault(), {
      signal,
    });
    window.addEventListener(
      "drop",
      (event) => {
        take(event, () => droppedFiles(event.dataTransfer));
        // Otherwise the browser would leave the page to show the file.
        if (holdsFiles(event.dataTransfer)) event.preventDefault();
      },
      { signal },
    );
    return () => listening.abort();
  }, [isOn]);
}
