import { ChevronRight } from "lucide-react";
import { type ReactNode, useId } from "react";

type Props = { title: string; about?: ReactNode; aside?: ReactNode; children: ReactNode };

export function Section({ title, about, aside, children }: Props): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex min-w-0 flex-col gap-3">
      <div>
        <div className="flex items-center justify-between gap-3">
          <h2 id={id} className="font-semibold text-base">
            {title}
          </h2>
          {aside}
        </div>
        {about && <p className="mt-0.5 text-soft">{about}</p>}
      </div>
      {children}
    </section>
  );
}

type FoldedProps = { title: string; gist?: ReactNode; isOpen?: boolean; children: ReactNode };

/** A section for what is routine: one line with its gist, until it is opened. */
export function FoldedSection({ title, gist, isOpen, children }: FoldedProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="min-w-0">
      <details open={isOpen} className="group/fold">
        <summary className="-m-1.5 flex list-none items-center gap-2 rounded-md p-1.5 hover:bg-inset">
          <h2 id={id} className="shrink-0 font-semibold text-base">
            {title}
          </h2>
          <ChevronRight className="size-3 text-faint transition-transform group-open/fold:rotate-90" />
          <span className="min-w-0 flex-1 truncate text-right text-faint text-xs">{gist}</span>
        </summary>
        <div className="mt-3 flex flex-col gap-3">{children}</div>
      </details>
    </section>
  );
}
