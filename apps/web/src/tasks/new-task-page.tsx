"use client";

import { useQuery } from "@tanstack/react-query";
import { Import } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { SettingsNotices } from "@/projects/settings-notices";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { NewTaskForm } from "./new-task-form";

const SCRIPTED = "This project's model is a script: it takes the same steps whatever you ask.";

export function NewTaskPage(): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  const parent = useSearchParams().get("parent");
  const under = parent ? `?${new URLSearchParams({ parent })}` : "";
  return (
    <Loaded query={query}>
      {(project) => (
        <>
          <TopBar title="New task" under="project" scripted={project.scripted}>
            {project.can_steer && (
              <LinkButton href={`/${project.name}/import${under}`} tone="quiet" icon={Import}>
                Import a list
              </LinkButton>
            )}
          </TopBar>
          <Column heading="New task" about={project.scripted ? SCRIPTED : undefined}>
            <SettingsNotices project={project} />
            {project.can_steer ? (
              <NewTaskForm project={project} />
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
