"use client";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { useLiveProject } from "@/projects/use-live-project";
import { ConnectionNotice } from "@/shell/connection-notice";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { LinkButton } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { ScheduleCard } from "./schedule-card";

export function SchedulesPage(): ReactNode {
  const trpc = useTRPC();
  const { project } = usePlace();
  const maySteer = useQuery(trpc.projects.get.queryOptions({ project })).data?.can_steer ?? false;
  const query = useQuery(trpc.schedules.list.queryOptions({ project }));
  const connection = useLiveProject([trpc.schedules.list.queryFilter({ project })]);
  return (
    <>
      <TopBar title="Schedules" under="project">
        {maySteer && (
          <LinkButton href={`/${project}/schedules/edit`} tone="primary" icon={Plus} hotkey="c">
            New schedule
          </LinkButton>
        )}
      </TopBar>
      <ConnectionNotice connection={connection} />
      <div className="relative flex-1 overflow-y-auto">
        <h1 className="sr-only">Schedules of {project}</h1>
        <Loaded query={query}>
          {(schedules) =>
            schedules.length === 0 ? (
              <EmptyState icon={CalendarClock} title="No schedules yet">
                A schedule starts a new task at set times, such as an update of the dependencies every Monday.
                A run that finds nothing to do closes itself.
              </EmptyState>
            ) : (
              <div className="mx-auto flex max-w-4xl flex-col gap-5 px-4 py-5">
                {schedules.map((schedule) => (
                  <ScheduleCard key={schedule.name} {...{ schedule, maySteer }} refresh={query.refetch} />
                ))}
              </div>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
