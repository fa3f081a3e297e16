import type { ReactNode } from "react";

type Counts = { additions: number; deletions: number };

export function totalOf(files: Counts[]): Counts {
  const sum = (key: keyof Counts) => files.reduce((total, file) => total + file[key], 0);
  return { additions: sum("additions"), deletions: sum("deletions") };
}

export function LineCounts({ additions, deletions }: Counts): ReactNode {
  return (
    <span className="shrink-0 whitespace-nowrap font-mono text-xs">
      <span className={additions ? "text-good" : "text-faint"}>+{additions}</span>{" "}
      <span className={deletions ? "text-bad" : "text-faint"}>−{deletions}</span>
    </span>
  );
}
