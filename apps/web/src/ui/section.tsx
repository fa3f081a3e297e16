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
