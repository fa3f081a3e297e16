"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { failureOf } from "@/client/failure";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Loading } from "@/shell/loaded";
import { Button } from "@/ui/button";
import { Link } from "@/ui/link";
import { NewAccountForm } from "./new-account-form";
import { signInPath } from "./sign-in";
import { Or, SignOnButton } from "./sign-on";
import { SignedOutFrame } from "./signed-out-frame";

// Switching to another window, such as a password manager, must not reload the form.
const ONCE = { refetchOnWindowFocus: false };

export function JoinPage(): ReactNode {
  const token = useSearchParams().get("token") ?? "";
  const trpc = useTRPC();
  const client = useTRPCClient();
  const invitation = useQuery(trpc.account.invitation.queryOptions({ token }, ONCE));
  const me = useQuery(trpc.account.me.queryOptions(undefined, ONCE));
  const waysIn = useQuery(trpc.account.waysIn.queryOptions(undefined, ONCE));
  const join = useMutation(
    trpc.account.join.mutationOptions({ onSuccess: () => location.assign(`/${invitation.data?.team}`) }),
  );

  if (invitation.isPending || me.isPending || waysIn.isPending) return <Loading />;
  if (!invitation.data)
    return (
      <SignedOutFrame title="This invitation did not open" about={failureOf(invitation.error).message} />
    );
  const { team, role } = invitation.data;
  const { sign_on, passwords = true } = waysIn.data ?? {};
  return (
    <SignedOutFrame
      title={`Join ${team}`}
      about={`You are invited to this team as ${/^[aeiou]/.test(role) ? "an" : "a"} ${role}.`}
    >
      {me.data ? (
        <>
          <p className="wrap-anywhere text-center text-soft">You are signed in as {me.data.email}.</p>
          <Failure error={join.error} />
          <Button
            tone="primary"
            className="h-8"
            busy={join.isPending || join.isSuccess}
            onClick={() => join.mutate({ token })}
          >
            Join the team
          </Button>
        </>
      ) : (
        <>
          {sign_on && (
            <SignOnButton intent="join" tone="primary" className="h-8">
              Join with {sign_on}
            </SignOnButton>
          )}
          {sign_on && passwords && <Or />}
          {passwords && (
            <NewAccountForm
              isMain={!sign_on}
              create={(account) => client.account.register.mutate({ token, ...account })}
            />
          )}
          {passwords && (
            <p className="text-center text-soft">
              Have an account?{" "}
              <Link href={signInPath()} className="link">
                Sign in
              </Link>
            </p>
          )}
        </>
      )}
    </SignedOutFrame>
  );
}
