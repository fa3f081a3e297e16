"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout } from "@/ui/callout";
import { NewProjectForm } from "./new-project-form";

export function NewProjectPage(): ReactNode {
  const query = useQuery(useTRPC().teams.get.queryOptions({ team: usePlace().team }));
  return (
    <Loaded query={query}>
      {(team) => (
        <>
          <TopBar title="New project" under="team" />
          <Column heading="New project" about="A project is one git repository and its tasks.">
            {team.can_administer ? (
              <NewProjectForm team={team.slug} />
            ) : (
              <Callout tone="info">
                Only the team's owners and admins can add a project. Ask one of them.
              </Callout>
            )}
          </Column>
        </>
      )}
    </Loaded>
  );
}
