import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export const INKS = { bad: "text-bad", warn: "text-warn", good: "text-good", quiet: "text-faint" };

type Props = {
  icon: LucideIcon;
  tone: keyof typeof INKS;
  name: string;
  /** Ends the line: whose it is, or what can be done. */
  aside?: ReactNode;
  /** Goes under the line, at its full width. */
  below?: ReactNode;
  children: ReactNode;
};

/** One line of the evidence: what it is about, and what Lazy saw. */
export function Point({ icon: Icon, tone, name, aside, below, children }: Props): ReactNode {
  return (
    <li aria-label={name}>
      <div className="flex items-start gap-x-3 gap-y-0.5 px-3 py-1.5 max-sm:flex-wrap">
        <p
          className={clsx(
            "flex shrink-0 gap-2.5 max-sm:flex-1 sm:w-33",
            tone === "quiet" ? "text-soft" : "font-medium",
          )}
        >
          <Icon className={clsx("mt-0.75", INKS[tone])} />
          {name}
        </p>
        <div className="wrap-anywhere min-w-0 flex-1 text-soft max-sm:order-1 max-sm:basis-full max-sm:pl-6">
          {children}
        </div>
        {aside}
      </div>
      {below}
    </li>
  );
}
