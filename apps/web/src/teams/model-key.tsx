import { describeKey, type KeyView, nameKey, type SavedKey } from "@lazy/core/models/describe-key";
import { PROVIDER_NAMES, type Provider } from "@lazy/core/settings/agents";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { failureOf } from "@/client/failure";
import { type Project, type Team, useTRPC, useTRPCClient } from "@/client/trpc";
import { Failure } from "@/shell/failure";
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
  remove(key: { provider: Provider; expected_updated_at: string }): Promise<unknown>;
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
      remove={(key) => teams.removeModelKey.mutate({ team, ...key })}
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
      remove={(key) => projects.removeModelKey.mutate({ project, ...key })}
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
      remove={(key) => account.removeModelKey.mutate(key)}
      refresh={keys.refetch}
    />
  );
}

function ModelKeys({ about, keys, canEdit, ...holder }: Holder & { about: string }) {
  const [provider, setProvider] = useState<Provider>("anthropic");
  const remove = useMutation({
    mutationFn: (key: KeyView) =>
      holder.remove({ provider: key.provider, expected_updated_at: key.updated_at }),
    onSettled: () => holder.refresh(),
  });
  return (
    <Section title="Model keys" about={about}>
      <ul aria-label="Saved keys" className="rows empty:hidden">
        {keys.map((stored) => (
          // A replaced key gets a new row, which closes a dialog that asked about the old one.
          <StoredKey key={`${stored.provider} ${stored.updated_at}`} stored={stored}>
            {canEdit && (
              <ConfirmButton
                verb="Remove"
                subject={nameKey(stored)}
                consequence="Turns then spend another key. Where there is none, they cannot start."
                mutation={remove.variables === stored ? remove : { isPending: false, error: null }}
                onConfirm={() => remove.mutate(stored)}
              />
            )}
          </StoredKey>
        ))}
      </ul>
      {failureOf(remove.error).code === "edit_conflict" && <Failure error={remove.error} />}
      {!keys.length && !canEdit && (
        <Callout tone="info">There is no key here yet. An admin can add one.</Callout>
      )}
      {canEdit && (
        <>
          <Segments label="Provider" options={PROVIDER_NAMES} value={provider} onChange={setProvider} />
          <ModelKeyForm
            key={provider}
            provider={provider}
            stored={keys.find((candidate) => candidate.provider === provider)}
            wasRemoved={remove.isSuccess && remove.variables.provider === provider}
            save={(key) => {
              if (remove.error) remove.reset();
              return holder.save(key);
            }}
            refresh={holder.refresh}
          />
        </>
      )}
    </Section>
  );
}

function StoredKey({ stored, children }: { stored: KeyView; children: ReactNode }) {
  return (
    <li className="flex items-center gap-2.5 py-2 pr-2 pl-3">
      <KeyRound className="text-faint" />
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap items-baseline gap-x-2">
          <span className="font-medium">{PROVIDER_NAMES[stored.provider]}</span>
          {stored.auth === "none" ? (
            <span className="text-soft">No key needed</span>
          ) : (
            <span className="font-mono">••••••••{stored.hint}</span>
          )}
        </p>
        <p className="wrap-anywhere text-faint text-xs">
          {describeKey(stored).join(" · ")} ·{" "}
          <span className="whitespace-nowrap">
            Saved <Ago at={stored.updated_at} />
          </span>
        </p>
      </div>
      {children}
    </li>
  );
}
