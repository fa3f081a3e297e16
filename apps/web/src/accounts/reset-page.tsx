"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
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
      about="This signs you out everywhere else, and removes your API tokens, your own model keys and your linked logins on forges."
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

function AskForLink() {
  const trpc = useTRPC();
  const ask = useMutation(trpc.account.mailResetLink.mutationOptions());
  const waysIn = useQuery(trpc.account.waysIn.queryOptions());
  return (
    <Loaded query={waysIn}>
      {({ mail }) => (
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
      )}
    </Loaded>
  );
}

export function ResetPage(): ReactNode {
  const token = useSearchParams().get("token");
  return token ? <ChoosePassword token={token} /> : <AskForLink />;
}
