import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";

/** A schedule that cannot run makes no task, so the inbox names it by itself. `owner` narrows the list. */
export function TroubledSchedules({ owner }: { owner: string | null }): ReactNode {
  const all = useQuery(useTRPC().everywhere.troubledSchedules.queryOptions()).data ?? [];
  return (
    <div className="flex flex-col gap-2 border-b p-4 empty:hidden">
      {all
        .filter((schedule) => !owner || schedule.owner === owner)
        .map(({ project, name, problem }) => (
          <Callout
            key={`${project} ${name}`}
            tone="warning"
            title={`The schedule ${name} of ${project} is not running`}
            action={<LinkButton href={`/${project}/schedules#${name}`}>Open</LinkButton>}
          >
            {problem}
          </Callout>
        ))}
    </div>
  );
}
