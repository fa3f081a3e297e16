import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

export function Tokens(): ReactNode {
  const trpc = useTRPC();
  const [name, setName] = useState("");
  const tokens = useQuery(trpc.tokens.list.queryOptions());
  const revoke = useMutation(trpc.tokens.revoke.mutationOptions({ onSuccess: () => tokens.refetch() }));
  const create = useMutation(
    trpc.tokens.create.mutationOptions({
      onSuccess: () => {
        setName("");
        return tokens.refetch();
      },
    }),
  );
  return (
    <Section
      title="API tokens"
      about="A token acts as you in the command line, over MCP, and as git's password."
    >
      {!!tokens.data?.length && (
        <ul className="rows">
          {tokens.data.map((token) => (
            <li key={token.id} className="flex items-center gap-2.5 py-1.5 pr-1.5 pl-3">
              <KeyRound className="text-faint" />
              <span className="flex-1 truncate font-medium">{token.name}</span>
              <span className="text-faint text-xs max-sm:hidden">
                Created <Ago at={token.created_at} /> ·
              </span>
              <span className="text-faint text-xs sm:-ml-1.5">
                {token.last_used_at ? (
                  <>
                    Used <Ago at={token.last_used_at} />
                  </>
                ) : (
                  "Never used"
                )}
              </span>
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
      <Form className="flex items-end gap-2" onSubmit={() => create.mutate({ name })}>
        <TextField
          label="Token name"
          placeholder="laptop"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Button type="submit" className="h-8" busy={create.isPending}>
          Create token
        </Button>
      </Form>
      <Failure error={create.error ?? tokens.error} />
      {create.data && (
        <>
          <Callout tone="good">Copy the token now. Lazy cannot show it again.</Callout>
          <CopyBlock what="token" text={create.data.token} />
        </>
      )}
    </Section>
  );
}
