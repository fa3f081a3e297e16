"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout } from "@/ui/callout";
import { ImportSteps } from "./import-steps";

export function ImportPage(): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  return (
    <Loaded query={query}>
      {(project) => (
        <>
          <TopBar title="Import" under="project" scripted={project.scripted} />
          <Column
            heading="Import tasks"
            about="You see a preview first, and nothing starts until you start it."
          >
            {project.can_steer ? (
              <ImportSteps key={project.name} project={project.name} />
            ) : (
              <Callout tone="info">
                Your role in this team only lets you read. Ask an admin if you need to import tasks.
              </Callout>
            )}
          </Column>
        </>
      )}
    </Loaded>
  );
}
