import type { TokenView } from "@lazy/engine/features/accounts/api-tokens";
import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { NewToken, SCOPES } from "./new-token";

export function Tokens(): ReactNode {
  const trpc = useTRPC();
  // The form starts afresh after each new token, and keeps its fields after a failure.
  const [created, setCreated] = useState("");
  const tokens = useQuery(trpc.tokens.list.queryOptions());
  // After a failure too: the reply may only have been lost.
  const onSettled = () => tokens.refetch();
  const revoke = useMutation(trpc.tokens.revoke.mutationOptions({ onSettled }));
  const create = useMutation(
    trpc.tokens.create.mutationOptions({ onSettled, onSuccess: ({ id }) => setCreated(id) }),
  );
  const isRevoked = tokens.isSuccess && !tokens.data.some(({ id }) => id === created);
  const made = isRevoked ? undefined : create.data;
  return (
    <Section
      title="API tokens"
      about="A token acts as you in the command line, the API and MCP, and as git's password."
    >
      {!!tokens.data?.length && (
        <ul className="rows">
          {tokens.data.map((token) => (
            <li key={token.id} className="flex items-center gap-2.5 py-1.5 pr-1.5 pl-3">
              <KeyRound className="text-faint" />
              <TokenFacts token={token} />
              <ConfirmButton
                verb="Revoke"
                subject={token.name}
                consequence="Whatever uses this token stops working at once."
                mutation={revoke}
                onConfirm={() => revoke.mutate({ id: token.id })}
              />
            </li>
          ))}
        </ul>
      )}
      {made && (
        <>
          <Callout tone="good">Copy the token now. Lazy cannot show it again.</Callout>
          <CopyBlock what="token" text={made.token} />
        </>
      )}
      <NewToken key={created} busy={create.isPending} onSubmit={create.mutate} />
      <Failure error={create.error ?? tokens.error} />
    </Section>
  );
}

function TokenFacts({ token }: { token: TokenView }): ReactNode {
  const { name, scope, only, expired, expires_at, created_at, last_used_at } = token;
  const day = expires_at && new Date(expires_at).toLocaleDateString(undefined, { dateStyle: "medium" });
  const expiry = day ? `${expired ? "Expired" : "Expires"} ${day}` : "Never expires";
  return (
    <div className="min-w-0 flex-1">
      <div className="flex items-center gap-2">
        <span className="truncate font-medium">{name}</span>
        <Badge title={SCOPES[scope].hint}>{SCOPES[scope].name}</Badge>
      </div>
      <p className="flex flex-wrap gap-x-3 text-faint text-xs">
        <span className="wrap-anywhere">{only ?? "All your teams"}</span>
        <span className={expired ? "font-medium text-bad" : undefined}>{expiry}</span>
        <span className="max-sm:hidden">
          Created <Ago at={created_at} />
        </span>
        <span>
          {last_used_at ? (
            <>
              Used <Ago at={last_used_at} />
            </>
          ) : (
            "Never used"
          )}
        </span>
      </p>
    </div>
  );
}
