"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { useLiveProject } from "@/projects/use-live-project";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout } from "@/ui/callout";
import { ScheduleForm } from "./schedule-form";

export function SchedulePage(): ReactNode {
  const trpc = useTRPC();
  const { project } = usePlace();
  const name = useSearchParams().get("name");
  const isViewer = useQuery(trpc.projects.get.queryOptions({ project })).data?.can_steer === false;
  const query = useQuery(trpc.schedules.list.queryOptions({ project }));
  useLiveProject([trpc.schedules.list.queryFilter({ project })]);
  const heading = name ? `Edit ${name}` : "New schedule";
  return (
    <>
      <TopBar title={heading} under="project" />
      <Column
        heading={heading}
        about="Each run is your own start of a new task. It is skipped while the last one is unfinished."
      >
        <Loaded query={query}>
          {(all) =>
            isViewer ? (
              <Callout tone="info">
                Your role in this team only lets you read. Ask an admin if you need to make schedules.
              </Callout>
            ) : (
              <ScheduleForm
                key={name}
                project={project}
                name={name}
                saved={all.find((one) => one.name === name)}
              />
            )
          }
        </Loaded>
      </Column>
    </>
  );
}
