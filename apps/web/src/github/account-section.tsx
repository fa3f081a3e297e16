import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { LinkedLogin } from "@/accounts/linked-login";
import { useTRPC } from "@/client/trpc";
import { useMe } from "@/shell/me";
import { FullLoadButton } from "@/ui/button";
import { ConfirmButton } from "@/ui/confirm-button";
import { ExternalLink } from "@/ui/external-link";
import { Section } from "@/ui/section";
import { GithubButton } from "./github-button";

export function GithubAccount(): ReactNode {
  const me = useMe();
  const trpc = useTRPC();
  const queries = useQueryClient();
  const app = useQuery(trpc.github.app.queryOptions()).data;
  const unlink = useMutation(
    trpc.account.unlinkGithub.mutationOptions({
      onSuccess: () => queries.invalidateQueries(trpc.account.me.queryFilter()),
    }),
  );
  if (app === undefined || (!app && !me.is_operator)) return null;
  if (!app)
    return (
      <Section
        title="GitHub"
        about="With a GitHub App, teams pick their repositories, tasks become pull requests, and people sign in with GitHub."
      >
        <FullLoadButton href="/account/github/new">Create the GitHub App</FullLoadButton>
      </Section>
    );
  return (
    <Section
      title="GitHub"
      about="A linked login signs you in, and makes your @lazy on GitHub count as your own request."
    >
      {me.github_login ? (
        <LinkedLogin login={me.github_login}>
          <ConfirmButton
            verb="Unlink"
            subject="your GitHub login"
            consequence="You will sign in with your password, and your comments will count as anyone else's."
            mutation={unlink}
            onConfirm={() => unlink.mutate()}
          />
        </LinkedLogin>
      ) : (
        <GithubButton next="/account" className="self-start">
          Link your GitHub login
        </GithubButton>
      )}
      {me.is_operator && (
        <p className="text-faint text-xs">
          This install's App is <ExternalLink href={app.url}>{app.name}</ExternalLink>.{" "}
          {!app.has_webhook && "It has no webhook, because GitHub cannot reach this address, so Lazy polls. "}
          <a href="/account/github/new" className="underline hover:text-ink">
            Replace it
          </a>
        </p>
      )}
    </Section>
  );
}
