import type { ReactNode } from "react";

/** Lazy's own messages put commands and keys in backticks. */
export function WithCode({ text }: { text: string }): ReactNode {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return text;
  return [...parts.entries()].map(([at, part]) => (at % 2 ? <code key={at}>{part}</code> : part));
}
