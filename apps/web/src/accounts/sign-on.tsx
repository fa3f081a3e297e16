import { type Intent, PROBLEM_COOKIE, SIGN_ON_PARAMETER } from "@lazy/core/sign-on/intent";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { signIn } from "next-auth/react";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { Section } from "@/ui/section";
import { LinkedLogin } from "./linked-login";
import { ownPage } from "./sign-in";

function Problem() {
  const hasFailed = useSearchParams().get(SIGN_ON_PARAMETER) === "failed";
  const [problem, setProblem] = useState("");
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const pair = document.cookie.split("; ").find((one) => one.startsWith(`${PROBLEM_COOKIE}=`));
    if (hasFailed)
      setProblem(new URLSearchParams(pair).get(PROBLEM_COOKIE) ?? "Signing in failed. Try again.");
  }, [hasFailed]);
  useEffect(() => {
    if (problem) box.current?.scrollIntoView({ block: "center" });
  }, [problem]);
  if (!problem) return null;
  return (
    <div ref={box}>
      <Callout tone="error">{problem}</Callout>
    </div>
  );
}

type Props = { intent: Intent["kind"]; next?: string } & ComponentProps<typeof Button>;

/** Goes to the provider, and shows how the last try failed. Without `next`, this page's address goes along. */
export function SignOnButton({ intent, next, ...button }: Props): ReactNode {
  const leave = useMutation({
    mutationFn() {
      const target = ownPage(next ?? location.href);
      if (intent === "sign_in") target.searchParams.delete(SIGN_ON_PARAMETER);
      else target.searchParams.set(SIGN_ON_PARAMETER, intent);
      return signIn("oidc", { redirectTo: target.pathname + target.search });
    },
  });
  // Not busy once it has left: the Back button may bring this very page back.
  return (
    <>
      <Problem />
      <Failure error={leave.error} />
      <Button {...button} busy={leave.isPending} onClick={() => leave.mutate()} />
    </>
  );
}

export function Or(): ReactNode {
  return (
    <p className="flex items-center gap-3 text-faint text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
      or
    </p>
  );
}

export function SignOnAccount(): ReactNode {
  const { sign_on, has_password } = useMe();
  const queries = useQueryClient();
  const unlink = useMutation(
    useTRPC().account.unlinkSignOn.mutationOptions({ onSuccess: () => queries.invalidateQueries() }),
  );
  if (!sign_on) return null;
  const { name, login, problem } = sign_on;
  return (
    <Section title="Single sign-on" about="A linked login signs you in, and its groups can give you teams.">
      {login === null ? (
        <>
          {!has_password && (
            <Callout tone="warning">
              Link it before you sign out: you have no password that works here.
            </Callout>
          )}
          <SignOnButton intent="link" className="self-start">
            Link with {name}
          </SignOnButton>
        </>
      ) : (
        <>
          <Problem />
          <LinkedLogin login={login}>
            {has_password && (
              <ConfirmButton
                verb="Unlink"
                subject="single sign-on"
                consequence="You will sign in with your password, and lose what your groups gave you."
                mutation={unlink}
                onConfirm={() => unlink.mutate()}
              />
            )}
          </LinkedLogin>
          {problem && <Callout tone="warning">{problem}</Callout>}
        </>
      )}
    </Section>
  );
}
