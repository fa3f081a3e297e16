import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout } from "@/ui/callout";

type Props = { title: string; heading: string; about: string; children(project: string): ReactNode };

/** A project's page with a form that makes tasks, which a viewer does not get. */
export function SteeringPage({ title, heading, about, children }: Props): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  return (
    <Loaded query={query}>
      {(project) => (
        <>
          <TopBar title={title} under="project" scripted={project.scripted} />
          <Column heading={heading} about={about}>
            {project.can_steer ? (
              children(project.name)
            ) : (
              <Callout tone="info">
                Your role in this team only lets you read. Ask an admin if you need to {title.toLowerCase()}{" "}
                tasks.
              </Callout>
            )}
          </Column>
        </>
      )}
    </Loaded>
  );
}
