import type { ReactNode } from "react";

/** The scrolling body of a page of forms or short lists. */
export function Column({
  heading,
  about,
  children,
}: {
  heading: string;
  about?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="relative flex-1 overflow-y-auto">
      <div className="mx-auto flex max-w-2xl flex-col gap-8 px-4 py-6 md:py-10">
        <div>
          <h1 className="wrap-anywhere font-semibold text-lg tracking-tight">{heading}</h1>
          {about && <p className="wrap-anywhere mt-0.5 text-soft">{about}</p>}
        </div>
        {children}
      </div>
    </div>
  );
}
