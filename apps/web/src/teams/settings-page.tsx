"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Installations } from "@/github/installations";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Members } from "./members";
import { ModelKeys } from "./model-key";

export function SettingsPage(): ReactNode {
  const query = useQuery(useTRPC().teams.get.queryOptions({ team: usePlace().team }));
  return (
    <Loaded query={query}>
      {(team) => (
        <>
          <TopBar title="Settings" under="team" />
          <Column
            heading="Team settings"
            about={team.can_administer ? undefined : "Only the team's owners and admins can change these."}
          >
            <ModelKeys team={team} />
            <Installations team={team.slug} />
            <Members team={team} />
          </Column>
        </>
      )}
    </Loaded>
  );
}
