"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Tabs } from "@/ui/tabs";

export function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  const { project } = usePlace();
  const path = `/${project}/settings`;
  const forge = useQuery(useTRPC().projects.get.queryOptions({ project })).data?.forge;
  const tabs = [
    { href: path, name: "Configuration" },
    { href: `${path}/history`, name: "History" },
    { href: `${path}/environment`, name: "Environment" },
    { href: `${path}/mcp-servers`, name: "MCP servers" },
    { href: `${path}/forge`, name: forge?.name ?? "Forge" },
    { href: `${path}/notifications`, name: "Notifications" },
    { href: `${path}/general`, name: "General" },
    { href: `${path}/doctor`, name: "Doctor" },
  ];
  return (
    <>
      <TopBar title="Settings" under="project" />
      <Tabs label="Project settings" tabs={tabs} />
      {children}
    </>
  );
}

export function ProjectTab({
  heading,
  children,
}: {
  heading: string;
  children: (project: Project) => ReactNode;
}): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  return (
    <Loaded query={query}>
      {(project) => (
        <Column
          heading={heading}
          about={!project.can_administer && "Only the project's admins can change these."}
        >
          {children(project)}
        </Column>
      )}
    </Loaded>
  );
}
