import type { Role } from "@lazy/core/access/roles";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2, Mail } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { ConfirmButton } from "@/ui/confirm-button";
import { CopyBlock } from "@/ui/copy";
import { options, SelectField, TextField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Row } from "@/ui/row";
import { Section } from "@/ui/section";

export function Invitations({ team }: { team: string }): ReactNode {
  const { teams } = useTRPC();
  const open = useQuery(teams.invitations.queryOptions({ team }));
  const onSuccess = () => open.refetch();
  const invite = useMutation(teams.invite.mutationOptions({ onSuccess }));
  const revoke = useMutation(teams.revokeInvitation.mutationOptions({ onSuccess }));
  return (
    <Section title="Invitations" about="A link lets one person in, within seven days.">
      <Form
        className="grid items-end gap-2 sm:grid-cols-[1fr_9rem_auto]"
        onSubmit={(field) =>
          invite.mutate({ team, role: field("role") as Role, email: field("email") || undefined })
        }
      >
        <TextField label="Their email" name="email" type="email" optional />
        <SelectField label="Invite someone as" name="role">
          {options(["member", "viewer", "admin"])}
        </SelectField>
        <Button type="submit" className="h-8" busy={invite.isPending}>
          Create link
        </Button>
      </Form>
      <Failure error={invite.error} />
      {invite.data && (
        <>
          <Callout tone={invite.data.mail_problem ? "warning" : "good"}>
            {invite.data.mailed
              ? `The link is mailed to ${invite.variables.email}.`
              : `${invite.data.mail_problem ?? "The link is ready."} Send it to one person yourself: whoever opens it joins.`}
          </Callout>
          <CopyBlock what="invitation link" text={invite.data.url} />
        </>
      )}
      <ul aria-label="Open invitations" className="rows empty:hidden">
        {open.data?.map(({ id, email, role, expires_at }) => (
          <Row
            key={id}
            icon={email ? Mail : Link2}
            title={email ?? "A link"}
            detail={`Open until ${new Date(expires_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`}
          >
            <Badge>{role}</Badge>
            <ConfirmButton
              verb="Revoke"
              subject={email ?? "this invitation"}
              consequence="The link stops working."
              mutation={revoke}
              onConfirm={() => revoke.mutate({ team, id })}
            />
          </Row>
        ))}
      </ul>
    </Section>
  );
}
