import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { signIn } from "next-auth/react";
import type { ComponentProps, ReactNode } from "react";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";

const REFUSALS: Record<string, string> = {
  unlinked:
    "No account here is linked to that GitHub login. Sign in with your password, and link it on your account page.",
  off: "This install signs people in by single sign-on only. Use that instead.",
  taken: "That GitHub login is linked to another account here. Unlink it there first.",
};

/** Signs in with GitHub or, for someone who is signed in, links their login. It shows how the last try failed. */
export function GithubButton({
  next,
  ...button
}: { next: string } & ComponentProps<typeof Button>): ReactNode {
  const error = useSearchParams().get("error");
  const leave = useMutation({ mutationFn: () => signIn("github", { redirectTo: next }) });
  return (
    <>
      {error && (
        <Callout tone="error">
          {Object.hasOwn(REFUSALS, error)
            ? REFUSALS[error]
            : "GitHub did not confirm who you are. Try again."}
        </Callout>
      )}
      <Failure error={leave.error} />
      <Button {...button} busy={leave.isPending || leave.isSuccess} onClick={() => leave.mutate()} />
    </>
  );
}
