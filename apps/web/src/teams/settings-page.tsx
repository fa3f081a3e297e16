"use client";

import { allows } from "@lazy/core/access/roles";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/client/trpc";
import { Installations } from "@/github/installations";
import { DataSection } from "./data-section";
import { TeamKeys } from "./model-key";
import { TeamTab } from "./settings-layout";

export function SettingsPage(): ReactNode {
  const { teams } = useTRPCClient();
  return (
    <TeamTab heading="Team settings">
      {(team) => (
        <>
          <TeamKeys team={team} />
          <Installations team={team.slug} />
          {team.can_administer && (
            <DataSection
              kind="team"
              name={team.slug}
              mayDelete={allows(team.role, "own")}
              remove={(confirm) => teams.delete.mutate({ team: team.slug, confirm })}
            />
          )}
        </>
      )}
    </TeamTab>
  );
}
