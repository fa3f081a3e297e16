"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { failureOf } from "@/client/failure";
import { type Team, useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { NotFound } from "@/shell/not-found";
import { TopBar } from "@/shell/top-bar";
import { Tabs } from "@/ui/tabs";

/** These pages have no live stream, and a membership can end while one is open. */
const POLLING = { refetchInterval: 10_000 };

function useTeam(options?: typeof POLLING) {
  return useQuery(useTRPC().teams.get.queryOptions({ team: usePlace().team }, options));
}

export function TeamSettingsLayout({ children }: { children: ReactNode }): ReactNode {
  const path = `/${usePlace().team}/-/settings`;
  const { data: team, error } = useTeam(POLLING);
  if (error && failureOf(error).code === "not_found") return <NotFound />;
  const tabs = [
    { href: path, name: "General" },
    { href: `${path}/members`, name: "Members" },
    { href: `${path}/prices`, name: "Prices" },
    ...(team?.can_administer ? [{ href: `${path}/audit`, name: "Audit log" }] : []),
  ];
  return (
    <>
      <TopBar title="Settings" under="team" />
      <Tabs label="Team settings" tabs={tabs} />
      {children}
    </>
  );
}

type Props = { heading: string; about?: string; children: (team: Team) => ReactNode };

export function TeamTab({ heading, about, children }: Props): ReactNode {
  return (
    <Loaded query={useTeam()}>
      {(team) => (
        <Column
          heading={heading}
          about={team.can_administer ? about : "Only the team's owners and admins can change these."}
        >
          {children(team)}
        </Column>
      )}
    </Loaded>
  );
}
