import { describeKey, type SavedKey } from "@lazy/core/models/describe-key";
import { PROVIDER_NAMES, type Provider } from "@lazy/core/settings/agents";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Project, type Team, useTRPC, useTRPCClient } from "@/client/trpc";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { Section } from "@/ui/section";
import { Segments } from "@/ui/segments";
import { Ago } from "@/ui/time";
import { type EnteredKey, ModelKeyForm } from "./model-key-form";

/** Whoever has keys: a team, a project or a person. */
type Holder = {
  keys: Team["model_keys"];
  canEdit: boolean;
  save(key: EnteredKey): Promise<SavedKey>;
  remove(provider: Provider): Promise<unknown>;
  refresh(): Promise<unknown>;
};

export function TeamKeys({ team: { slug: team, model_keys, can_administer } }: { team: Team }): ReactNode {
  const { teams } = useTRPCClient();
  const queries = useQueryClient();
  const filter = useTRPC().teams.get.queryFilter();
  return (
    <ModelKeys
      about="Claude Code needs Anthropic's, and Codex needs OpenAI's; an endpoint that speaks the same API serves too. Keys are stored encrypted, and agents never see them."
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
  const remove = useMutation({
    mutationFn: () => holder.remove(provider),
    onSuccess: () => holder.refresh(),
  });
  return (
    <>
      {stored && (
        <div className="flex items-center gap-3 rounded-lg border py-2 pr-1.5 pl-3">
          <KeyRound className="text-faint" />
          <div className="min-w-0 flex-1">
            {stored.auth === "none" ? (
              <p>No key needed</p>
            ) : (
              <p className="font-mono">••••••••{stored.hint}</p>
            )}
            <p className="wrap-anywhere text-faint text-xs">
              {describeKey(stored).join(" · ")} ·{" "}
              <span className="whitespace-nowrap">
                Saved <Ago at={stored.updated_at} />
              </span>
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
        <ModelKeyForm provider={provider} stored={stored} save={holder.save} refresh={holder.refresh} />
      )}
    </>
  );
}
