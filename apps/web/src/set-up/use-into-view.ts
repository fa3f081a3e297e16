import { type RefObject, useEffect, useRef } from "react";

/** Scrolls to the element, if it is out of view, whenever `reason` becomes something new. */
export function useIntoView<T extends HTMLElement>(reason: string | false): RefObject<T | null> {
  const element = useRef<T>(null);
  useEffect(() => {
    if (reason) element.current?.scrollIntoView({ block: "nearest" });
  }, [reason]);
  return element;
}
