import { useMutation, useQueryClient } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Team, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";

export function ModelKey({ team }: { team: Team }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const [key, setKey] = useState("");
  const refresh = () => queries.invalidateQueries(trpc.teams.get.queryFilter());
  const remove = useMutation(trpc.teams.removeModelKey.mutationOptions({ onSuccess: refresh }));
  const save = useMutation(
    trpc.teams.setModelKey.mutationOptions({
      onSuccess: () => {
        setKey("");
        return refresh();
      },
    }),
  );
  const stored = team.model_keys.find(({ provider }) => provider === "anthropic");
  return (
    <Section
      title="Model key"
      about="The Anthropic API key that this team's tasks spend. It is stored encrypted, and agents never see it."
    >
      {stored && (
        <div className="flex items-center gap-3 rounded-lg border py-2 pr-1.5 pl-3">
          <KeyRound className="text-faint" />
          <div className="min-w-0 flex-1">
            <p className="font-mono">••••••••{stored.hint}</p>
            <p className="wrap-anywhere text-faint text-xs">
              {stored.endpoint && `${stored.endpoint} · `}Saved <Ago at={stored.updated_at} />
            </p>
          </div>
          {team.can_administer && (
            <ConfirmButton
              verb="Remove"
              subject="the model key"
              consequence="No task that needs a model can start until the team has a key again."
              mutation={remove}
              onConfirm={() => remove.mutate({ team: team.slug })}
            />
          )}
        </div>
      )}
      {!stored && !team.can_administer && (
        <Callout tone="info">This team has no key yet. Ask an admin to add one.</Callout>
      )}
      {team.can_administer && (
        <Form
          onSubmit={(field) =>
            save.mutate({ team: team.slug, key, endpoint: field("endpoint").trim() || undefined })
          }
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField
              label="API key"
              type="password"
              placeholder="sk-ant-…"
              value={key}
              onChange={(event) => setKey(event.target.value)}
            />
            <TextField
              label="Endpoint"
              name="endpoint"
              optional
              placeholder="https://api.anthropic.com"
              defaultValue={stored?.endpoint ?? ""}
              {...VERBATIM}
            />
          </div>
          <Failure error={save.error} />
          {save.isSuccess && stored && <Callout tone="good">The key works, and is saved.</Callout>}
          <Button
            type="submit"
            tone={stored ? "plain" : "primary"}
            className="self-start"
            busy={save.isPending}
          >
            {stored ? "Test and replace" : "Test and save"}
          </Button>
        </Form>
      )}
    </Section>
  );
}
