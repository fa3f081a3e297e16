"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { GithubButton } from "@/github/github-button";
import { Loaded } from "@/shell/loaded";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Link } from "@/ui/link";
import { EnterButton } from "./enter-button";
import { SetupLinkNeeded } from "./setup-page";
import { signIn } from "./sign-in";
import { Or, SignOnButton } from "./sign-on";
import { SignedOutFrame } from "./signed-out-frame";

function PasswordForm({ next, isMain, children }: { next: string; isMain: boolean; children?: ReactNode }) {
  const enter = useMutation({
    mutationFn: (login: { email: string; password: string }) => signIn(login, next),
  });
  return (
    <Form onSubmit={(field) => enter.mutate({ email: field("email"), password: field("password") })}>
      <TextField label="Email" name="email" type="email" autoComplete="username" autoFocus={isMain} />
      <TextField label="Password" name="password" type="password" autoComplete="current-password" />
      <EnterButton enter={enter} isMain={isMain}>
        Sign in
      </EnterButton>
      {children}
    </Form>
  );
}

/** With passwords off, the operator's still works. */
function OperatorsWayIn({ next }: { next: string }) {
  const [isOpen, setOpen] = useState(false);
  if (!isOpen)
    return (
      <button
        type="button"
        className="self-center text-faint text-xs underline hover:text-ink"
        onClick={() => setOpen(true)}
      >
        Sign in as the operator
      </button>
    );
  return (
    <>
      <Or />
      <PasswordForm next={next} isMain={false} />
    </>
  );
}

export function SignInPage(): ReactNode {
  const next = useSearchParams().get("next") ?? "/";
  const { account } = useTRPC();
  const setupNeeded = useQuery(account.setupNeeded.queryOptions());
  const waysIn = useQuery(account.waysIn.queryOptions());
  const offersGithub = useQuery(account.offersGithub.queryOptions()).data;
  const page = (needed: boolean) => (
    <Loaded query={waysIn}>
      {({ sign_up, sign_on, passwords }) => {
        if (needed && !sign_on) return <SetupLinkNeeded />;
        const signUp = (
          <Link href="/sign-up" className="link">
            Create one
          </Link>
        );
        const about = passwords && (
          <>No account yet? {sign_up ? signUp : "Ask your team for an invitation link."}</>
        );
        return (
          <SignedOutFrame title="Sign in to Lazy" about={(sign_up || !sign_on) && about}>
            {sign_on && (
              <SignOnButton intent="sign_in" next={next} tone="primary" className="h-8">
                Sign in with {sign_on}
              </SignOnButton>
            )}
            {passwords ? (
              <>
                {sign_on && <Or />}
                <PasswordForm next={next} isMain={!sign_on}>
                  {offersGithub && (
                    <GithubButton next={next} className="h-8">
                      Sign in with GitHub
                    </GithubButton>
                  )}
                </PasswordForm>
                <Link href="/reset" className="link self-center">
                  Forgot your password?
                </Link>
              </>
            ) : (
              <OperatorsWayIn next={next} />
            )}
          </SignedOutFrame>
        );
      }}
    </Loaded>
  );
  return <Loaded query={setupNeeded}>{page}</Loaded>;
}
