"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { GitPullRequestArrow, Import, ListTodo, Plus, Settings } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { type Project, useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { AcceptTogether } from "@/queue/accept-together";
import { SearchBox } from "@/search/search-box";
import { SearchResults } from "@/search/search-results";
import { useSearch } from "@/search/use-search";
import { SetUpOffer } from "@/set-up/set-up-offer";
import { ConnectionNotice } from "@/shell/connection-notice";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { TaskList } from "@/tasks/task-list";
import { LinkButton } from "@/ui/button";
import { CopyButton } from "@/ui/copy";
import { EmptyState } from "@/ui/empty-state";
import { Segments } from "@/ui/segments";
import { FirstPush } from "./first-push";
import { SettingsNotices } from "./settings-notices";
import { useLiveProject } from "./use-live-project";

/** Leaves room for the project's name. The label stays for screen readers. */
const ICON_ON_A_PHONE = "max-sm:gap-0 max-sm:text-[0px]";

type ListingProps = { project: Project; all: boolean; onSetUpLead(leads: boolean): void };

function Listing({ project, all, onSetUpLead }: ListingProps) {
  const tasks = useQuery(
    useTRPC().tasks.list.queryOptions({ project: project.name, all }, { placeholderData: keepPreviousData }),
  );
  return (
    <Loaded query={tasks}>
      {(list) => (
        <AcceptTogether project={project.name} live={list}>
          <SetUpOffer project={project} hasTasks={list.length > 0} onLead={onSetUpLead} />
          {list.length > 0 && <TaskList project={project.name} tasks={list} />}
          {list.length === 0 && project.default_branch !== null && (
            <EmptyState
              icon={ListTodo}
              title={all ? "No tasks yet" : "No open tasks"}
              action={
                project.can_steer && (
                  <div className="flex gap-2">
                    <LinkButton href={`/${project.name}/new`}>Create a task</LinkButton>
                    <LinkButton href={`/${project.name}/import`}>Import a list</LinkButton>
                  </div>
                )
              }
            >
              A task gives an agent a goal and a branch of its own. Nothing lands on {project.default_branch}{" "}
              until someone accepts it.
            </EmptyState>
          )}
        </AcceptTogether>
      )}
    </Loaded>
  );
}

function ProjectTasks({ project }: { project: Project }) {
  const trpc = useTRPC();
  const all = useSearchParams().has("all");
  const input = { project: project.name };
  const [setUpLeads, setSetUpLeads] = useState(false);
  const searching = useSearch().query !== "";
  const connection = useLiveProject([
    trpc.tasks.list.queryFilter(input),
    trpc.search.tasks.queryFilter(input),
    trpc.projects.get.queryFilter(input),
    trpc.trials.read.queryFilter(input),
  ]);

  return (
    <>
      <TopBar title={project.slug} under="team" scripted={project.scripted}>
        <LinkButton
          href={`/${project.name}/settings`}
          tone="quiet"
          icon={Settings}
          aria-label="Project settings"
          title="Project settings"
        />
        {project.can_steer && (
          <LinkButton
            href={`/${project.name}/import`}
            tone="quiet"
            icon={Import}
            hotkey="i"
            className={ICON_ON_A_PHONE}
          >
            Import
          </LinkButton>
        )}
        {project.can_steer && (
          <LinkButton
            href={`/${project.name}/adopt`}
            tone="quiet"
            icon={GitPullRequestArrow}
            hotkey="o"
            className={ICON_ON_A_PHONE}
          >
            Adopt
          </LinkButton>
        )}
        {project.can_steer && (
          <LinkButton
            href={`/${project.name}/new`}
            tone={setUpLeads ? "plain" : "primary"}
            icon={Plus}
            hotkey="c"
          >
            New task
          </LinkButton>
        )}
      </TopBar>
      <ConnectionNotice connection={connection} />
      <div className="flex shrink-0 items-center gap-x-3 gap-y-2 border-b px-4 py-2 max-sm:flex-wrap">
        <h1 className="sr-only">Tasks of {project.name}</h1>
        <SearchBox />
        {searching ? (
          <span className="shrink-0 text-faint text-xs">In open and finished tasks</span>
        ) : (
          <Segments
            label="Tasks to show"
            options={{ open: "Open", all: "All" }}
            value={all ? "all" : "open"}
            onChange={(next) => history.replaceState(null, "", next === "all" ? "?all" : location.pathname)}
          />
        )}
        <div className="-mr-2 flex min-w-0 flex-1 items-center justify-end gap-1 pl-3 text-faint text-xs">
          <span className="mr-1">Clone</span>
          <code className="truncate">{project.clone_url}</code>
          <CopyButton what="clone URL" text={project.clone_url} />
        </div>
      </div>
      <div className="relative flex-1 overflow-y-auto">
        <SettingsNotices project={project} className="border-b p-4" />
        {project.default_branch === null && <FirstPush project={project} />}
        {searching ? (
          <SearchResults project={project.name} />
        ) : (
          <Listing project={project} all={all} onSetUpLead={setSetUpLeads} />
        )}
      </div>
    </>
  );
}

export function ProjectPage(): ReactNode {
  const query = useQuery(useTRPC().projects.get.queryOptions({ project: usePlace().project }));
  return <Loaded query={query}>{(project) => <ProjectTasks key={project.name} project={project} />}</Loaded>;
}
