import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { options, SelectField } from "@/ui/field";

export function RepositoryPicker({ team }: { team: string }): ReactNode {
  const { data } = useQuery(useTRPC().github.installations.queryOptions({ team }));
  if (!data) return null;
  if (data.installations.length === 0)
    return (
      <Callout tone="info" action={<LinkButton href={`/${team}/-/settings`}>Open team settings</LinkButton>}>
        This team has no installation of the GitHub App yet.
      </Callout>
    );
  return (
    <SelectField
      label="Repository"
      name="repository"
      hint="One that is missing is added in the team's settings."
    >
      {data.installations.map(({ id, account, repositories }) => (
        <optgroup key={id} label={account}>
          {options(repositories)}
        </optgroup>
      ))}
    </SelectField>
  );
}
