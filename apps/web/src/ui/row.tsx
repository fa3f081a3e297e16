import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { icon?: LucideIcon; title: ReactNode; detail?: ReactNode; children?: ReactNode };

/** One thing in a list of settings, with what can be done to it. */
export function Row({ icon: Icon, title, detail, children }: Props): ReactNode {
  return (
    <li className="flex items-center gap-2.5 py-2 pr-2 pl-3">
      {Icon && <Icon className="text-faint" />}
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere font-medium">{title}</p>
        {detail && (
          <p className="wrap-anywhere line-clamp-3 whitespace-pre-wrap text-faint text-xs">{detail}</p>
        )}
      </div>
      {children}
    </li>
  );
}
