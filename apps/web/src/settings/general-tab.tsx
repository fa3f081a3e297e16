"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Team, useTRPC, useTRPCClient } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Failure } from "@/shell/failure";
import { DataSection } from "@/teams/data-section";
import { CheckField } from "@/ui/field";
import { Section } from "@/ui/section";
import { OriginSection } from "./origin-section";
import { ProjectTab } from "./settings-layout";
import { SigningSection } from "./signing-section";

function Admins({ team, project }: { team: Team; project: string }) {
  const { projects } = useTRPC();
  const admins = useQuery(projects.admins.queryOptions({ project }));
  const set = useMutation(projects.setAdmin.mutationOptions({ onSuccess: () => admins.refetch() }));
  const members = team.members.filter(({ role }) => role === "member");
  const isAdmin = (email: string) =>
    set.isPending && set.variables.email === email
      ? set.variables.is_admin
      : Boolean(admins.data?.includes(email));
  return (
    <Section
      title="Admins"
      about={`The team's owners and admins change this project's settings. ${members.length ? "So do the members who are ticked here." : "They can let any member do so too."}`}
    >
      {members.map(({ name, email }) => (
        <CheckField
          key={email}
          label={name}
          hint={email}
          disabled={!team.can_administer}
          checked={isAdmin(email)}
          onChange={(event) => set.mutate({ project, email, is_admin: event.target.checked })}
        />
      ))}
      <Failure error={set.error ?? admins.error} />
    </Section>
  );
}

export function GeneralTab(): ReactNode {
  const { projects } = useTRPCClient();
  const team = useQuery(useTRPC().teams.get.queryOptions({ team: usePlace().team })).data;
  return (
    <ProjectTab heading="General">
      {(project) => (
        <>
          <OriginSection project={project} />
          <SigningSection project={project.name} />
          {team && <Admins team={team} project={project.name} />}
          {project.can_administer && (
            <DataSection
              kind="project"
              name={project.name}
              mayDelete={team?.can_administer ?? false}
              remove={(confirm) => projects.delete.mutate({ project: project.name, confirm })}
            />
          )}
        </>
      )}
    </ProjectTab>
  );
}
