import { LIMITS } from "@lazy/core/limits";
import type { SearchFault } from "@lazy/core/search/fault";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/client/trpc";
import { AcceptTogether } from "@/queue/accept-together";
import { Loaded } from "@/shell/loaded";
import { TaskList } from "@/tasks/task-list";
import { Button } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { EmptyState } from "@/ui/empty-state";
import { useSearch } from "./use-search";

export const FAULT_ID = "search-fault";

const FIRST_FOUND = 50;

const EXAMPLES = {
  '"exact phrase"': "These words together",
  "a OR (b NOT c)": "Either, and without",
  "#billing": "With this tag",
  "status:blocked": "In this status",
  "type:fix": "Of this type",
  "goal:login": "In the goal",
  "parent:checkout": "Subtasks of this task",
  "created:>2026-01-31": "Made after this day",
  "in:turns timeout": "Or in comments, commits, raised",
};

function Examples() {
  return (
    <dl
      aria-label="How to search"
      className="mx-auto grid w-fit grid-cols-[auto_auto] gap-x-5 gap-y-1.5 px-4 pb-8 text-xs"
    >
      {Object.entries(EXAMPLES).map(([example, meaning]) => (
        <div key={example} className="contents">
          <dt className="font-mono">{example}</dt>
          <dd className="text-faint">{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

function Fault({ query, fault: { span, advice } }: { query: string; fault: SearchFault }) {
  return (
    <div id={FAULT_ID} className="p-4 pb-8">
      <Callout tone="error">
        <code>
          {query.slice(0, span.start)}
          <mark className="rounded-sm bg-bad/15 text-bad underline decoration-wavy underline-offset-3">
            {query.slice(span.start, span.end)}
          </mark>
          {query.slice(span.end)}
        </code>
        <p className="mt-1 text-soft">{advice}</p>
      </Callout>
    </div>
  );
}

/** The results of the search in the URL, or what is wrong with that search. */
export function SearchResults({ project }: { project: string }): ReactNode {
  const { query, fault } = useSearch();
  const [widened, widen] = useState({ query, limit: FIRST_FOUND });
  const limit = widened.query === query ? widened.limit : FIRST_FOUND;
  const found = useQuery(
    useTRPC().search.tasks.queryOptions(
      { project, query, limit },
      { enabled: !fault, placeholderData: keepPreviousData },
    ),
  );
  if (fault) {
    return (
      <>
        <Fault query={query} fault={fault} />
        <Examples />
      </>
    );
  }
  return (
    <Loaded query={found}>
      {(tasks) => (
        <div aria-busy={found.isPlaceholderData} className="transition-opacity aria-busy:opacity-60">
          <p role="status" className="sr-only">
            Tasks found: {tasks.length}
          </p>
          <AcceptTogether project={project} live={tasks}>
            {tasks.length > 0 ? (
              <TaskList project={project} tasks={tasks} />
            ) : (
              <>
                <div className="-mb-12">
                  <EmptyState icon={SearchX} title="No task matches">
                    A task must match every word and filter. Try fewer, or put OR between them.
                  </EmptyState>
                </div>
                <Examples />
              </>
            )}
          </AcceptTogether>
          {tasks.length === limit && (
            <div className="flex items-center justify-center gap-3 p-4 text-faint text-xs">
              These are the newest {limit.toLocaleString("en")} matches.
              {limit < LIMITS.tasksListed && (
                <Button onClick={() => widen({ query, limit: Math.min(10 * limit, LIMITS.tasksListed) })}>
                  Show older
                </Button>
              )}
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}
