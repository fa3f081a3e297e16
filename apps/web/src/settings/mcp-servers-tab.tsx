"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type McpServer, type Project, useTRPC } from "@/client/trpc";
import { useLiveProject } from "@/projects/use-live-project";
import { Failure } from "@/shell/failure";
import { Callout } from "@/ui/callout";
import { CopyBlock } from "@/ui/copy";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";
import { McpServerSection } from "./mcp-server-section";
import { ProjectTab } from "./settings-layout";

/** Its names are free, so that it can be pasted beside the servers that exist. */
function example(servers: McpServer[]): string {
  const free = (stem: string) => {
    let name = stem;
    for (let count = 2; servers.some((server) => server.name === name); count++) name = `${stem}${count}`;
    return name;
  };
  return `[mcp.${free("tracker")}]
url = "https://tracker.example.com/mcp"

[mcp.${free("schema")}]
command = ["node", "tools/schema-server.js"]`;
}

function Servers({ project }: { project: Project }) {
  const { list } = useTRPC().mcpServers;
  const input = { project: project.name };
  const { data, error } = useQuery(list.queryOptions(input));
  useLiveProject([list.queryFilter(input)]);
  if (!data) return <Failure error={error} />;
  return (
    <>
      {data.notice && <Callout tone="warning">{data.notice}</Callout>}
      {data.servers.map((server) => (
        <McpServerSection key={server.name} project={project} server={server} />
      ))}
      <Section
        title={data.servers.length ? "Add another" : "Add a server"}
        about={
          <>
            Every agent of the project gets its tools. Give its address or its command in the{" "}
            <Link href={`/${project.name}/settings`} className="link underline">
              Configuration
            </Link>
            , under TOML, and then any credential here.
          </>
        }
      >
        <CopyBlock what="example" text={example(data.servers)} />
      </Section>
    </>
  );
}

export function McpServersTab(): ReactNode {
  return <ProjectTab heading="MCP servers">{(project) => <Servers project={project} />}</ProjectTab>;
}
