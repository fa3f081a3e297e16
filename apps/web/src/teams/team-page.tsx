"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { ProjectList } from "@/projects/project-list";
import { SampleOffer } from "@/projects/sample-offer";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { LinkButton } from "@/ui/button";
import { Checklist } from "./checklist";

const SANDBOX_POLL_MS = 3000;

export function TeamPage(): ReactNode {
  const trpc = useTRPC();
  const input = { team: usePlace().team };
  const teamQuery = useQuery({
    ...trpc.teams.get.queryOptions(input),
    refetchInterval: ({ state }) => (state.data?.sandbox.ok === false ? SANDBOX_POLL_MS : false),
  });
  const projectsQuery = useQuery(trpc.projects.list.queryOptions(input));
  return (
    <Loaded query={teamQuery}>
      {(team) => (
        <>
          <TopBar title={team.slug}>
            {team.can_administer && (
              <LinkButton href={`/${team.slug}/-/new`} icon={Plus}>
                New project
              </LinkButton>
            )}
          </TopBar>
          <Loaded query={projectsQuery}>
            {(projects) => (
              <Column
                heading={projects.length ? "Projects" : "Welcome to Lazy"}
                about={
                  projects.length ? undefined : "Give an agent a goal, read what it changed, and accept it."
                }
              >
                {projects.length > 0 && <ProjectList projects={projects} />}
                {team.can_administer && team.task_count === 0 && <SampleOffer team={team.slug} />}
                <Checklist team={team} projects={projects} />
              </Column>
            )}
          </Loaded>
        </>
      )}
    </Loaded>
  );
}
