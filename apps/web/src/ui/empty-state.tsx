import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { icon: LucideIcon; title: string; action?: ReactNode; children: ReactNode };

export function EmptyState({ icon: Icon, title, action, children }: Props): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center px-4 py-20 text-center">
      <span className="mb-4 grid size-10 place-items-center rounded-lg border bg-inset text-faint">
        <Icon className="size-4.5" />
      </span>
      <h2 className="font-semibold text-base">{title}</h2>
      <p className="mt-1 text-balance text-soft">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}
