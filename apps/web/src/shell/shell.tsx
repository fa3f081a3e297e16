"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { signInPath } from "@/accounts/sign-in";
import { failureOf } from "@/client/failure";
import { useTRPC } from "@/client/trpc";
import { KeyList } from "./key-list";
import { Loaded } from "./loaded";
import { MeContext } from "./me";
import { Sidebar } from "./sidebar";

/** The frame of every page that needs a signed-in person. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const me = useQuery(useTRPC().account.me.queryOptions());
  const signedOut = me.isError && failureOf(me.error).code === "unauthenticated";

  useEffect(() => {
    if (signedOut) router.replace(signInPath());
  }, [signedOut, router]);

  if (signedOut) return null;
  return (
    <Loaded query={me}>
      {(person) => (
        <MeContext value={person}>
          <div className="flex h-dvh">
            <div className="w-56 shrink-0 max-md:hidden">
              <Sidebar />
            </div>
            <main className="relative flex min-w-0 flex-1 flex-col overflow-hidden bg-panel md:my-2 md:mr-2 md:rounded-lg md:border">
              {children}
            </main>
          </div>
          <KeyList />
        </MeContext>
      )}
    </Loaded>
  );
}
