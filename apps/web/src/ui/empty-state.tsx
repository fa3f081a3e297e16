import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = {
  icon: LucideIcon;
  title: string;
  heading?: "h1" | "h2";
  action?: ReactNode;
  children: ReactNode;
};

export function EmptyState({
  icon: Icon,
  title,
  heading: Heading = "h2",
  action,
  children,
}: Props): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center px-4 py-20 text-center">
      <span className="mb-4 grid size-10 place-items-center rounded-lg border bg-inset text-faint">
        <Icon className="size-4.5" />
      </span>
      <Heading className="font-semibold text-base">{title}</Heading>
      <p className="mt-1 text-balance text-soft">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}
