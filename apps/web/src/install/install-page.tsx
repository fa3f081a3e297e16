"use client";

import type { QueueLoad, RunnerLoad } from "@lazy/engine/features/install/read-load";
import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { Column } from "@/shell/column";
import { Loaded } from "@/shell/loaded";
import { TopBar } from "@/shell/top-bar";
import { Callout, Points } from "@/ui/callout";
import { Section } from "@/ui/section";
import { Ago } from "@/ui/time";
import { FailedJobs } from "./failed-jobs";

const POLL_MS = 3000;

const waited = (seconds: number) => (seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}m`);

function Queues({ queues }: { queues: QueueLoad[] }): ReactNode {
  return (
    <div className="rounded-lg border px-3">
      <table aria-label="Queues" className="w-full text-right tabular-nums">
        <thead className="text-faint text-xs">
          <tr className="*:py-2 *:font-medium">
            <th className="text-left">Queue</th>
            <th>Waiting</th>
            <th>Running</th>
            <th>Longest wait</th>
          </tr>
        </thead>
        <tbody>
          {queues.map(({ name, waiting, running, oldest_wait_s }) => (
            <tr key={name} className="border-t *:py-2">
              <th scope="row" className="text-left font-medium first-letter:uppercase">
                {name}
              </th>
              <td>{waiting}</td>
              <td>{running ?? "–"}</td>
              <td>{waiting ? waited(oldest_wait_s) : "–"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Runner({ runner }: { runner: RunnerLoad }): ReactNode {
  const { name, online, slots, running, problem, last_seen_at } = runner;
  return (
    <li className="flex items-center gap-2.5 px-3 py-2">
      <Server className="text-faint" />
      <div className="min-w-0 flex-1">
        <p className="flex items-baseline gap-2">
          <span className="truncate font-medium">{name}</span>
          <span className={online ? "text-good text-xs" : "text-faint text-xs"}>
            {online ? "Online" : "Offline"}
          </span>
        </p>
        <p className="text-faint text-xs">
          Last contact <Ago at={last_seen_at} />
        </p>
        {problem && <p className="wrap-anywhere whitespace-pre-wrap text-bad text-xs">{problem}</p>}
      </div>
      <span className="text-soft tabular-nums">
        {running} of {slots} slots
      </span>
    </li>
  );
}

/** The operator's view of the whole install. */
export function InstallPage(): ReactNode {
  const query = useQuery(useTRPC().install.show.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return (
    <>
      <TopBar title="Install" />
      <Loaded query={query}>
        {({ version, problems, sign_on_problem, queues, runners, failed_jobs }) => (
          <Column
            heading="This install"
            about={`Lazy ${version}. Prometheus reads the same figures at /api/metrics.`}
          >
            {problems.length > 0 && (
              <Callout tone="error" title="No task can run">
                <Points points={problems} />
              </Callout>
            )}
            {sign_on_problem && (
              <Callout tone="warning" title="Single sign-on is not kept up to date">
                {sign_on_problem}
              </Callout>
            )}
            <Section title="Queues" about="Of all teams together.">
              <Queues queues={queues} />
            </Section>
            <Section title="Workers" about="Those that run turns, and were heard from in the last day.">
              {runners.length ? (
                <ul aria-label="Workers" className="rows">
                  {runners.map((runner) => (
                    <Runner key={runner.id} runner={runner} />
                  ))}
                </ul>
              ) : (
                <p className="text-soft">None.</p>
              )}
            </Section>
            <FailedJobs jobs={failed_jobs} onRetried={query.refetch} />
          </Column>
        )}
      </Loaded>
    </>
  );
}
