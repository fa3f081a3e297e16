import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";

export function Badge({ title, children }: { title?: string; children: ReactNode }): ReactNode {
  return (
    <span
      title={title}
      className="inline-flex shrink-0 items-center gap-1 whitespace-nowrap rounded-full border px-1.75 font-normal text-soft text-xs"
    >
      {children}
    </span>
  );
}

export function ScriptedBadge(): ReactNode {
  return (
    <Badge title="The agent's program is real, but its model is a script that ships with Lazy.">
      <FlaskConical className="size-3" />
      Scripted
    </Badge>
  );
}
