import { PROVIDER_NAMES, type Provider } from "@lazy/core/settings/agents";
import { describePrice, type Price } from "@lazy/core/turns/prices";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Project, type Team, useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";
import { Segments } from "@/ui/segments";
import { Ago } from "@/ui/time";
import { PriceFields, readPrice } from "@/usage/price-fields";

const EXAMPLES: Record<Provider, { key: string; endpoint: string }> = {
  anthropic: { key: "sk-ant-…", endpoint: "https://api.anthropic.com" },
  openai: { key: "sk-…", endpoint: "https://api.openai.com" },
};

/** Whoever has keys: a team, a project or a person. */
type Holder = {
  keys: Team["model_keys"];
  canEdit: boolean;
  save(key: {
    provider: Provider;
    key: string;
    endpoint: string | undefined;
    price: Price | undefined;
  }): Promise<unknown>;
  remove(provider: Provider): Promise<unknown>;
  refresh(): Promise<unknown>;
};

export function TeamKeys({ team: { slug: team, model_keys, can_administer } }: { team: Team }): ReactNode {
  const { teams } = useTRPCClient();
  const queries = useQueryClient();
  const filter = useTRPC().teams.get.queryFilter();
  return (
    <ModelKeys
      about="Claude Code needs Anthropic's, and Codex needs OpenAI's. They are stored encrypted, and agents never see them."
      keys={model_keys}
      canEdit={can_administer}
      save={(key) => teams.setModelKey.mutate({ team, ...key })}
      remove={(provider) => teams.removeModelKey.mutate({ team, provider })}
      refresh={() => queries.invalidateQueries(filter)}
    />
  );
}

export function ProjectKeys({ project: { name: project, can_administer } }: { project: Project }): ReactNode {
  const { projects } = useTRPCClient();
  const keys = useQuery(useTRPC().projects.modelKeys.queryOptions({ project }));
  return (
    <ModelKeys
      about="A turn spends its owner's own key, else this project's, else the team's."
      keys={keys.data ?? []}
      canEdit={can_administer}
      save={(key) => projects.setModelKey.mutate({ project, ...key })}
      remove={(provider) => projects.removeModelKey.mutate({ project, provider })}
      refresh={keys.refetch}
    />
  );
}

export function OwnKeys(): ReactNode {
  const { account } = useTRPCClient();
  const keys = useQuery(useTRPC().account.modelKeys.queryOptions());
  return (
    <ModelKeys
      about="The turns that you start spend your own key before the project's or the team's."
      keys={keys.data ?? []}
      canEdit
      save={(key) => account.setModelKey.mutate(key)}
      remove={(provider) => account.removeModelKey.mutate({ provider })}
      refresh={keys.refetch}
    />
  );
}

function ModelKeys({ about, ...holder }: Holder & { about: string }) {
  const [provider, setProvider] = useState<Provider>("anthropic");
  return (
    <Section title="Model keys" about={about}>
      <Segments label="Provider" options={PROVIDER_NAMES} value={provider} onChange={setProvider} />
      <ModelKey key={provider} holder={holder} provider={provider} />
    </Section>
  );
}

function ModelKey({ holder, provider }: { holder: Holder; provider: Provider }): ReactNode {
  const stored = holder.keys.find((candidate) => candidate.provider === provider);
  const [key, setKey] = useState("");
  const [typedEndpoint, setEndpoint] = useState<string | null>(null);
  const endpoint = typedEndpoint ?? stored?.endpoint ?? "";
  const remove = useMutation({
    mutationFn: () => holder.remove(provider),
    onSuccess: () => holder.refresh(),
  });
  const save = useMutation({
    mutationFn: (price: Price | undefined) =>
      holder.save({ provider, key, endpoint: endpoint.trim() || undefined, price }),
    onSuccess: () => {
      setKey("");
      return holder.refresh();
    },
  });
  return (
    <>
      {stored && (
        <div className="flex items-center gap-3 rounded-lg border py-2 pr-1.5 pl-3">
          <KeyRound className="text-faint" />
          <div className="min-w-0 flex-1">
            <p className="font-mono">••••••••{stored.hint}</p>
            <p className="wrap-anywhere text-faint text-xs">
              {stored.endpoint && `${stored.endpoint} · `}
              {stored.price && `${describePrice(stored.price)} · `}Saved <Ago at={stored.updated_at} />
            </p>
          </div>
          {holder.canEdit && (
            <ConfirmButton
              verb="Remove"
              subject="the model key"
              consequence="Turns then spend another key. Where there is none, they cannot start."
              mutation={remove}
              onConfirm={() => remove.mutate()}
            />
          )}
        </div>
      )}
      {!stored && !holder.canEdit && (
        <Callout tone="info">There is no key here yet. An admin can add one.</Callout>
      )}
      {holder.canEdit && (
        <Form onSubmit={(field) => save.mutate(field("input") ? readPrice(field) : undefined)}>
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
              optional
              placeholder={EXAMPLES[provider].endpoint}
              value={endpoint}
              onChange={(event) => setEndpoint(event.target.value)}
              {...VERBATIM}
            />
          </div>
          {endpoint.trim() && <EndpointPrice key={stored?.updated_at} price={stored?.price ?? null} />}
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

const PRICINGS = { list: "List prices", own: "Its own price" };

function EndpointPrice({ price }: { price: Price | null }): ReactNode {
  const [pricing, setPricing] = useState<keyof typeof PRICINGS>(price ? "own" : "list");
  return (
    <div className="flex flex-col gap-1.5">
      <p className="font-medium">What does it charge?</p>
      <Segments label="What it charges" options={PRICINGS} value={pricing} onChange={setPricing} />
      <p className="text-faint text-xs">
        {pricing === "list"
          ? "A model that has no list price counts against spend limits as the dearest that has one."
          : "US dollars for a million tokens of any model there. Enter 0 if it is free."}
      </p>
      {pricing === "own" && (
        <div className="mt-1.5 grid grid-cols-2 gap-4 sm:grid-cols-4">
          <PriceFields price={price} />
        </div>
      )}
    </div>
  );
}
