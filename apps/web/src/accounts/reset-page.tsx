"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { redirect, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Loaded } from "@/shell/loaded";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Link } from "@/ui/link";
import { NewPasswordField } from "./new-account-form";
import { signIn } from "./sign-in";
import { SignOnButton } from "./sign-on";
import { SignedOutFrame } from "./signed-out-frame";

const BACK = (
  <Link href="/sign-in" className="link self-center">
    Back to sign in
  </Link>
);

function ChoosePassword({ token }: { token: string }) {
  const client = useTRPCClient();
  const reset = useMutation({
    mutationFn: async (password: string) => {
      const { email } = await client.account.resetPassword.mutate({ token, password });
      await signIn({ email, password }, "/");
    },
  });
  return (
    <SignedOutFrame
      title="Choose a new password"
      about="This signs you out everywhere else, and removes your API tokens, your own model keys and your linked logins."
    >
      <Form onSubmit={(field) => reset.mutate(field("password"))}>
        <NewPasswordField label="New password" />
        <Failure error={reset.error} />
        <Button type="submit" tone="primary" className="h-8" busy={reset.isPending || reset.isSuccess}>
          Save and sign in
        </Button>
      </Form>
      {BACK}
    </SignedOutFrame>
  );
}

function MoveOver({ provider }: { provider: string }) {
  return (
    <SignedOutFrame
      title="Link your account"
      about="This signs you out everywhere else, and removes your password, your API tokens, your own model keys and your linked logins. Your teams and tasks stay."
    >
      <SignOnButton intent="move" tone="primary" className="h-8">
        Link with {provider}
      </SignOnButton>
      {BACK}
    </SignedOutFrame>
  );
}

function AskForLink({ mail }: { mail: boolean }) {
  const ask = useMutation(useTRPC().account.mailResetLink.mutationOptions());
  return (
    <SignedOutFrame title="Reset your password">
      {mail ? (
        <Form onSubmit={(field) => ask.mutate({ email: field("email") })}>
          <TextField label="Email" name="email" type="email" autoComplete="username" autoFocus />
          <Failure error={ask.error} />
          {ask.isSuccess && (
            <Callout tone="good">If that address has an account, a link is on its way.</Callout>
          )}
          <Button type="submit" tone="primary" className="h-8" busy={ask.isPending}>
            Mail me a link
          </Button>
        </Form>
      ) : (
        <p className="text-center text-soft">
          This install sends no mail. Ask its operator for a reset link.
        </p>
      )}
      {BACK}
    </SignedOutFrame>
  );
}

export function ResetPage(): ReactNode {
  const token = useSearchParams().get("token");
  const waysIn = useQuery(useTRPC().account.waysIn.queryOptions());
  return (
    <Loaded query={waysIn}>
      {({ mail, passwords, sign_on }) => {
        if (passwords) return token ? <ChoosePassword token={token} /> : <AskForLink mail={mail} />;
        return token && sign_on ? <MoveOver provider={sign_on} /> : redirect("/sign-in");
      }}
    </Loaded>
  );
}
