import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Button, LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { options, SelectField } from "@/ui/field";

type Props = { project: string; value: string; onChange(label: string): void };

export function LabelField({ project, value, onChange }: Props): ReactNode {
  const query = useQuery(useTRPC().imports.labels.queryOptions({ project }));
  const labels = query.data?.labels;
  if (query.error)
    return (
      <Failure error={query.error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />
    );
  if (labels === null)
    return (
      <Callout tone="info" action={<LinkButton href={`/${project}/settings/forge`}>Connect it</LinkButton>}>
        This project is not connected to a forge, so it has no issues to import.
      </Callout>
    );
  return (
    <SelectField
      label="Label"
      hint="The open issues that have it, with their comments. Each is closed when its task's work lands."
      required
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      <option value="" disabled>
        {!labels ? "Loading…" : labels.length ? "Choose a label" : "The repository has no labels"}
      </option>
      {options(labels ?? [])}
    </SelectField>
  );
}
