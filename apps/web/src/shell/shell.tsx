"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { signInPath } from "@/accounts/sign-in";
import { failureOf } from "@/client/failure";
import { useTRPC } from "@/client/trpc";
import { InboxWatch } from "@/inbox/browser-notices";
import { useKey } from "@/ui/keys";
import { useStrayKeyGuard } from "@/ui/stray-keys";
import { KeyList } from "./key-list";
import { Loaded } from "./loaded";
import { MeContext } from "./me";
import { Palette } from "./palette";
import { Sidebar } from "./sidebar";
import { OpenPaletteContext } from "./use-palette";

/** The frame of every page that needs a signed-in person. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const me = useQuery(useTRPC().account.me.queryOptions());
  const signedOut = me.isError && failureOf(me.error).code === "unauthenticated";

  useStrayKeyGuard();
  const [finding, setFinding] = useState(false);
  useHotkeys("mod+k", () => setFinding((open) => !open), { enableOnFormTags: true, preventDefault: true });
  useKey("i", () => router.push("/inbox"), "Go to the inbox");

  useEffect(() => {
    if (signedOut) router.replace(signInPath());
  }, [signedOut, router]);

  if (signedOut) return null;
  return (
    <Loaded query={me}>
      {(person) => (
        <MeContext value={person}>
          <OpenPaletteContext value={() => setFinding(true)}>
            <div className="flex h-dvh">
              <div className="w-56 shrink-0 max-md:hidden">
                <Sidebar />
              </div>
              <main className="relative flex min-w-0 flex-1 flex-col overflow-hidden bg-panel md:my-2 md:mr-2 md:rounded-lg md:border">
                {children}
              </main>
            </div>
          </OpenPaletteContext>
          <InboxWatch />
          <KeyList />
          {finding && <Palette onClose={() => setFinding(false)} />}
        </MeContext>
      )}
    </Loaded>
  );
}
