import { type ReactNode, useLayoutEffect, useRef } from "react";
import { SCROLLS } from "./scrolls";

/** Follows the end of the text, unless the reader has scrolled away from it. */
export function Log({ label, text }: { label: string; text: string }): ReactNode {
  const box = useRef<HTMLElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (text && follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <section
      {...SCROLLS}
      ref={box}
      aria-label={label}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
      className="-outline-offset-2 mx-3 mb-2.5 max-h-64 overflow-y-auto rounded-md border bg-inset px-3 py-2 text-xs"
    >
      <pre className="wrap-anywhere whitespace-pre-wrap">{text}</pre>
    </section>
  );
}
