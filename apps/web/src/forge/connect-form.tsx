import type { ConnectionView } from "@lazy/core/forge/views";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { Button } from "@/ui/button";
import { CheckField, TextField, VERBATIM } from "@/ui/field";
import { Form } from "@/ui/form";
import { FoldedSection, Section } from "@/ui/section";
import { Segments } from "@/ui/segments";

type Fields = { forge: string; token?: string; api_url?: string | undefined; new_secret?: boolean };
type Props = {
  view: ConnectionView;
  mutation: { isPending: boolean; error: unknown };
  onConnect(fields: Fields): void;
};

export function ConnectForm({ view, mutation, onConnect }: Props): ReactNode {
  const { connection: link, forges } = view;
  const { team } = usePlace();
  const hasApp = useQuery(useTRPC().github.installations.queryOptions({ team })).data?.installations.length;
  const [chosen, setChosen] = useState(view.likely_forge ?? "github");
  const forge = link?.forge ?? chosen;
  const form = (
    <Form
      onSubmit={(field) =>
        onConnect({
          forge,
          token: field("token"),
          api_url: field("api_url").trim() || undefined,
          new_secret: Boolean(field("new_secret")),
        })
      }
    >
      {!link && (
        <Segments
          label="Forge"
          options={Object.fromEntries(forges.map(({ id, name }) => [id, name]))}
          value={forge}
          onChange={setChosen}
        />
      )}
      <TextField
        label="Token"
        name="token"
        type="password"
        hint={forges.find(({ id }) => id === forge)?.advice.token}
      />
      <TextField
        label="API address"
        name="api_url"
        optional
        placeholder={link?.by === "token" ? link.api_url : "Found from the origin"}
        {...VERBATIM}
      />
      {link?.by === "token" && (
        <CheckField
          label="Make a new webhook secret"
          name="new_secret"
          hint="Deliveries are refused until you have entered it in the webhook."
        />
      )}
      <Failure error={mutation.error} />
      <div className="flex flex-wrap gap-2">
        <Button
          type="submit"
          tone={hasApp && forge === "github" ? undefined : "primary"}
          disabled={mutation.isPending}
        >
          Connect with the token
        </Button>
        {Boolean(hasApp) && forge === "github" && (
          <Button tone="primary" disabled={mutation.isPending} onClick={() => onConnect({ forge })}>
            Connect through the App
          </Button>
        )}
        <span role="status" className="self-center text-faint">
          {mutation.isPending && "Testing each permission…"}
        </span>
      </div>
    </Form>
  );
  if (!link)
    return (
      <Section title="Connect" about="The repository is the origin's. The token serves git too.">
        {form}
      </Section>
    );
  const isWanted =
    Boolean(link.problem || mutation.error) || mutation.isPending || link.will_not_work.length > 0;
  return (
    <FoldedSection title="Connect again" gist="With a new token" isOpen={isWanted}>
      {form}
    </FoldedSection>
  );
}
