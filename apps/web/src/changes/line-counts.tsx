import type { ReactNode } from "react";

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 whitespace-nowrap font-mono text-xs">
      <span className={additions ? "text-good" : "text-faint"}>+{additions}</span>{" "}
      <span className={deletions ? "text-bad" : "text-faint"}>−{deletions}</span>
    </span>
  );
}
