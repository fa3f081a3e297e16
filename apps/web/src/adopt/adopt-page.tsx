"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout } from "@/ui/callout";
import { AdoptForm } from "./adopt-form";

const ABOUT =
  "Hand over work that a person began. Its agent answers the reviews and fixes the checks. Lazy only adds commits: it never force-pushes or deletes the branch.";

export function AdoptPage(): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  return (
    <Loaded query={query}>
      {(project) => (
        <>
          <TopBar title="Adopt" under="project" scripted={project.scripted} />
          <Column heading="Adopt a pull request or branch" about={ABOUT}>
            {project.can_steer ? (
              <AdoptForm project={project.name} />
            ) : (
              <Callout tone="info">
                Your role in this team only lets you read. Ask an admin if you need to create tasks.
              </Callout>
            )}
          </Column>
        </>
      )}
    </Loaded>
  );
}
