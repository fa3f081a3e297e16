import type { Signed } from "@lazy/core/tasks/views";
import type { ReactNode } from "react";
import { Ago } from "@/ui/time";

export function Byline({ entry, children }: { entry: Signed; children?: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-7 items-center gap-2 text-faint text-xs">
      <span className="truncate font-medium text-soft first-letter:uppercase">{entry.author}</span>
      <Ago at={entry.created_at} />
      <span className="flex-1" />
      {children}
    </div>
  );
}
