import { PROVIDER_NAMES, type Provider } from "@lazy/core/settings/agents";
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
import { Segments } from "@/ui/segments";
import { Ago } from "@/ui/time";

const EXAMPLES: Record<Provider, { key: string; endpoint: string }> = {
  anthropic: { key: "sk-ant-…", endpoint: "https://api.anthropic.com" },
  openai: { key: "sk-…", endpoint: "https://api.openai.com" },
};

export function ModelKeys({ team }: { team: Team }): ReactNode {
  const [provider, setProvider] = useState<Provider>("anthropic");
  return (
    <Section
      title="Model keys"
      about="What this team's tasks spend: Claude Code needs Anthropic's, and Codex needs OpenAI's. They are stored encrypted, and agents never see them."
    >
      <Segments label="Provider" options={PROVIDER_NAMES} value={provider} onChange={setProvider} />
      <ModelKey key={provider} team={team} provider={provider} />
    </Section>
  );
}

function ModelKey({ team, provider }: { team: Team; provider: Provider }): ReactNode {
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
  const stored = team.model_keys.find((candidate) => candidate.provider === provider);
  return (
    <>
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
              consequence="No agent that needs it can start a turn until the team has one again."
              mutation={remove}
              onConfirm={() => remove.mutate({ team: team.slug, provider })}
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
            save.mutate({ team: team.slug, provider, key, endpoint: field("endpoint").trim() || undefined })
          }
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <TextField
              label="API key"
              type="password"
              placeholder={EXAMPLES[provider].key}
              value={key}
              onChange={(event) => setKey(event.target.value)}
            />
            <TextField
              label="Endpoint"
              name="endpoint"
              optional
              placeholder={EXAMPLES[provider].endpoint}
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
    </>
  );
}
