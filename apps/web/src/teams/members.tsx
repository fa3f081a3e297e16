import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Team, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { Badge } from "@/ui/badge";
import { Button } from "@/ui/button";
import { CopyBlock } from "@/ui/copy";
import { SelectField } from "@/ui/field";
import { Form } from "@/ui/form";
import { Section } from "@/ui/section";

const INVITED_ROLES = {
  member: "Member: steers and accepts tasks",
  viewer: "Viewer: only reads",
  admin: "Admin: also manages projects, keys and people",
};
type InvitedRole = keyof typeof INVITED_ROLES;

export function Members({ team }: { team: Team }): ReactNode {
  const [role, setRole] = useState<InvitedRole>("member");
  const invite = useMutation(useTRPC().teams.invite.mutationOptions());
  return (
    <Section title="Members">
      <ul className="rows">
        {team.members.map((member) => (
          <li key={member.email} className="flex items-center gap-3 px-3 py-2.5">
            <span className="truncate font-medium">{member.name}</span>
            <span className="flex-1 truncate text-faint">{member.email}</span>
            <Badge>{member.role}</Badge>
          </li>
        ))}
      </ul>
      {team.can_administer && (
        <Form className="flex items-end gap-2" onSubmit={() => invite.mutate({ team: team.slug, role })}>
          <SelectField
            label="Invite someone as"
            value={role}
            onChange={(event) => setRole(event.target.value as InvitedRole)}
          >
            {Object.entries(INVITED_ROLES).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </SelectField>
          <Button type="submit" className="h-8" busy={invite.isPending}>
            Create link
          </Button>
        </Form>
      )}
      <Failure error={invite.error} />
      {invite.data && (
        <>
          <CopyBlock what="invitation link" text={invite.data.url} />
          <p className="text-faint text-xs">
            Send this to one person. Whoever opens it joins the team ({invite.variables.role}).
          </p>
        </>
      )}
    </Section>
  );
}
