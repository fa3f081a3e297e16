"use client";

import { useQuery } from "@tanstack/react-query";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { Loaded } from "@/shell/loaded";
import { NewAccountForm } from "./new-account-form";
import { SignedOutFrame } from "./signed-out-frame";

export function SignUpPage(): ReactNode {
  const client = useTRPCClient();
  const waysIn = useQuery(useTRPC().account.waysIn.queryOptions());
  return (
    <Loaded query={waysIn}>
      {({ sign_up, passwords }) =>
        !passwords ? (
          redirect("/sign-in")
        ) : sign_up ? (
          <SignedOutFrame
            title="Create your account"
            about="Then start a team, or open an invitation to one."
          >
            <NewAccountForm create={(account) => client.account.signUp.mutate(account)} />
          </SignedOutFrame>
        ) : (
          <SignedOutFrame
            title="By invitation only"
            about="Ask an admin of your team for an invitation link."
          />
        )
      }
    </Loaded>
  );
}
