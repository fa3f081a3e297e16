"use client";

import { isAtLeast, ROLES, type Role } from "@lazy/core/access/roles";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Team, useTRPC } from "@/client/trpc";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { Badge } from "@/ui/badge";
import { ConfirmButton } from "@/ui/confirm-button";
import { options, Select } from "@/ui/field";
import { Row } from "@/ui/row";
import { Invitations } from "./invitations";
import { TeamTab } from "./settings-layout";

function Member({ team, member }: { team: Team; member: Team["members"][number] }) {
  const { teams } = useTRPC();
  const queries = useQueryClient();
  const isMe = useMe().email === member.email;
  const who = { team: team.slug, email: member.email };
  const refresh = () => queries.invalidateQueries();
  const setRole = useMutation(teams.setRole.mutationOptions({ onSuccess: refresh }));
  const remove = useMutation(
    teams.removeMember.mutationOptions({ onSuccess: isMe ? () => location.assign("/") : refresh }),
  );
  const mayChange = team.can_administer && isAtLeast(team.role, member.role);
  const { sign_on } = member;
  // A group's role would come back, so nothing below it is offered.
  const roles = ROLES.filter(
    (role) => isAtLeast(team.role, role) && isAtLeast(role, sign_on?.role ?? "viewer"),
  );
  const source =
    sign_on && `\n${sign_on.role} by single sign-on${sign_on.by_hand ? `, ${sign_on.by_hand} by hand` : ""}`;
  return (
    <>
      <Row title={member.name} detail={member.email + (source ?? "")}>
        {mayChange && roles.length > 1 ? (
          <div className="w-26 shrink-0">
            <Select
              aria-label={`Role of ${member.name}`}
              value={setRole.isPending ? setRole.variables.role : member.role}
              onChange={(event) => setRole.mutate({ ...who, role: event.target.value as Role })}
            >
              {options(roles)}
            </Select>
          </div>
        ) : (
          <Badge>{member.role}</Badge>
        )}
        <div className="flex w-18 justify-end">
          {mayChange && sign_on?.by_hand && (
            <ConfirmButton
              verb="Reset"
              subject={`the role of ${member.name}`}
              consequence={`The role given by hand goes. They stay ${sign_on.role} for as long as they are in the group.`}
              mutation={setRole}
              onConfirm={() => setRole.mutate({ ...who, role: sign_on.role })}
            />
          )}
          {(mayChange || isMe) && !sign_on && (
            <ConfirmButton
              verb={isMe ? "Leave" : "Remove"}
              subject={isMe ? team.slug : member.name}
              consequence="Access ends at once, on open pages too. Tasks and commits stay."
              mutation={remove}
              onConfirm={() => remove.mutate(who)}
            />
          )}
        </div>
      </Row>
      {setRole.error && (
        <li className="p-2">
          <Failure error={setRole.error} />
        </li>
      )}
    </>
  );
}

export function MembersTab(): ReactNode {
  return (
    <TeamTab
      heading="Members"
      about="A viewer reads, a member steers and accepts tasks, and an admin also manages projects, keys and people."
    >
      {(team) => (
        <>
          <ul aria-label="Members" className="rows -mt-3">
            {team.members.map((member) => (
              <Member key={member.email} team={team} member={member} />
            ))}
          </ul>
          {team.members.some(({ sign_on }) => sign_on) && (
            <p className="-mt-5 text-faint text-xs">
              A role by single sign-on follows a group. To lower or end it, change the group at the provider.
            </p>
          )}
          {team.can_administer && <Invitations team={team.slug} />}
        </>
      )}
    </TeamTab>
  );
}
