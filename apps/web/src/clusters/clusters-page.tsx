"use client";

import { useQuery } from "@tanstack/react-query";
import { Network, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { taskPath, usePlace } from "@/client/use-place";
import { useLiveProject } from "@/projects/use-live-project";
import { ConnectionNotice } from "@/shell/connection-notice";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Status } from "@/tasks/status";
import { LinkButton } from "@/ui/button";
import { EmptyState } from "@/ui/empty-state";
import { Link } from "@/ui/link";
import { Ago } from "@/ui/time";
import { ProgressLine } from "./progress-line";

export function ClustersPage(): ReactNode {
  const trpc = useTRPC();
  const { project } = usePlace();
  const mayAdd = useQuery(trpc.projects.get.queryOptions({ project })).data?.can_steer;
  const query = useQuery(trpc.clusters.list.queryOptions({ project }));
  const connection = useLiveProject([trpc.clusters.list.queryFilter({ project })]);
  return (
    <>
      <TopBar title="Clusters" under="project">
        {mayAdd && (
          <LinkButton href={`/${project}/new?type=cluster`} tone="primary" icon={Plus} hotkey="c">
            New cluster
          </LinkButton>
        )}
      </TopBar>
      <ConnectionNotice connection={connection} />
      <div className="relative flex-1 overflow-y-auto">
        <h1 className="sr-only">Clusters of {project}</h1>
        <Loaded query={query}>
          {(clusters) =>
            clusters.length === 0 ? (
              <EmptyState icon={Network} title="No clusters yet">
                Give a cluster a pile of work. Its agent runs a child task for each piece, and you review one
                change at the end.
              </EmptyState>
            ) : (
              <div className="mx-auto flex max-w-4xl flex-col gap-5 px-4 py-5">
                {clusters.map((cluster) => (
                  <section key={cluster.id} aria-label={cluster.code} className="rows">
                    <div className="flex flex-col gap-1.5 bg-inset px-3 py-2.5">
                      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
                        <h2 className="wrap-anywhere min-w-0 flex-1 basis-64 font-semibold text-base">
                          <Link href={taskPath(project, cluster.code)} className="hover:underline">
                            {cluster.goal}
                          </Link>
                        </h2>
                        <Status task={cluster} />
                        <span className="text-faint text-xs">
                          <Ago at={cluster.updated_at} />
                        </span>
                      </div>
                      <ProgressLine project={project} progress={cluster.cluster_progress} />
                    </div>
                    {cluster.children.map((child) => (
                      <Link
                        key={child.id}
                        href={taskPath(project, child.code)}
                        className="flex items-center gap-3 px-3 py-1.5 -outline-offset-2 hover:bg-inset"
                      >
                        <span className="min-w-0 truncate">{child.goal}</span>
                        <span className="ml-auto flex text-soft">
                          <Status task={child} />
                        </span>
                      </Link>
                    ))}
                  </section>
                ))}
              </div>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
