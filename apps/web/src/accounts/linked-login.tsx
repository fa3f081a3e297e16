import type { ReactNode } from "react";

/** A login elsewhere that signs in to this account, with what can be done to it. */
export function LinkedLogin({ login, children }: { login: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-11 items-center justify-between gap-3 rounded-lg border py-2 pr-1.5 pl-3">
      <p className="wrap-anywhere">
        Linked to <span className="font-medium">{login}</span>
      </p>
      {children}
    </div>
  );
}
