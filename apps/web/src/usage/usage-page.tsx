"use client";

import { explainNoPrice } from "@lazy/core/turns/prices";
import { describeAmount, describeShare, explainEstimate } from "@lazy/core/turns/usage";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ChartColumn, Download } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { type UsageView, useTRPC, useTRPCClient } from "@/client/trpc";
import { taskPath, usePlace } from "@/client/use-place";
import { Column } from "@/shell/column";
import { Failure } from "@/shell/failure";
import { Loaded } from "@/shell/loaded";
import { useMe } from "@/shell/me";
import { TopBar } from "@/shell/top-bar";
import { Button, LinkButton } from "@/ui/button";
import { Callout } from "@/ui/callout";
import { EmptyState } from "@/ui/empty-state";
import { options, Select } from "@/ui/field";
import { Link } from "@/ui/link";
import { Section } from "@/ui/section";
import { Segments } from "@/ui/segments";
import { Bar, Days, describeTokens, dollars, Shares } from "./shares";

const PERIODS: Record<string, string> = { 7: "7 days", 30: "30 days", 90: "90 days" };
const POLL_MS = 15_000;

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Figures({ total, outcomes: { accepted, closed, turns_per_accept } }: UsageView) {
  const finished = accepted + closed;
  const figures = {
    Spent: describeAmount(total),
    Tokens: describeTokens(total.tokens),
    "Input from cache": total.cache_read_share === null ? "Unknown" : describeShare(total.cache_read_share),
    "Tasks accepted": finished ? `${accepted} of ${finished}` : "None",
    "Turns per accept": turns_per_accept?.toFixed(1) ?? "None",
  };
  return (
    <dl className="grid grid-cols-2 gap-2 sm:flex sm:flex-wrap">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name} className="grow rounded-lg border px-3 py-2.5 max-sm:first:col-span-2">
          <dt className="text-faint text-xs">{name}</dt>
          <dd className="font-semibold text-lg tabular-nums">{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function Legend({ mark, children }: { mark: string; children: ReactNode }) {
  return (
    <p className="text-faint text-xs">
      <span className="font-mono font-semibold text-ink">{mark}</span> {children}
    </p>
  );
}

function describeTaskLimits(inAll: number, unattended: number): string {
  const limits = [
    inAll && `${dollars(inAll)} in all`,
    unattended && `${dollars(unattended)} while no person acts on it`,
  ];
  return inAll || unattended
    ? `A task may spend ${limits.filter(Boolean).join(", and ")}.`
    : "No limit for a task.";
}

function Limits({ team, limits }: { team: string; limits: UsageView["limits"] }) {
  return (
    <Section title="Today, against the limits" about="Each project sets its own in its configuration.">
      <ul className="rows">
        {limits.map(({ project, today_usd, max_daily_usd, max_task_usd, max_usd_without_human }) => (
          <li key={project} className="flex flex-col gap-1.5 px-3 py-2.5">
            <div className="flex flex-wrap items-baseline gap-x-3 tabular-nums">
              <Link
                href={`/${team}/${project}/settings`}
                className="min-w-16 flex-1 truncate hover:underline"
              >
                {project}
              </Link>
              <span className="font-medium">
                {dollars(today_usd)}
                <span className="font-normal text-faint">
                  {max_daily_usd ? ` of ${dollars(max_daily_usd)} today` : " today"}
                </span>
              </span>
            </div>
            {max_daily_usd > 0 && (
              <Bar part={today_usd / max_daily_usd} isFull={today_usd >= max_daily_usd} />
            )}
            <p className="text-faint text-xs">
              {!max_daily_usd && "No daily limit. "}
              {describeTaskLimits(max_task_usd, max_usd_without_human)}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Report({ team, usage }: { team: string; usage: UsageView }) {
  const { cost_usd: total, estimated_requests, unpriced_models } = usage.total;
  const taskLink = ({ key, name }: { key: string; name: string }) => {
    const [project = "", code = ""] = key.split("/");
    if (!code) return name;
    return (
      <Link href={taskPath(`${team}/${project}`, code)} className="hover:underline">
        {name}
      </Link>
    );
  };
  return (
    <>
      <div className="flex flex-col gap-2">
        <Figures {...usage} />
        {estimated_requests > 0 && (
          <Legend mark="~">marks an estimate. {explainEstimate(estimated_requests)}</Legend>
        )}
        {unpriced_models.length > 0 && total > 0 && (
          <Legend mark="+">marks a sum that leaves out a model with no price.</Legend>
        )}
      </div>
      {unpriced_models.length > 0 && (
        <Callout tone="warning" action={<LinkButton href={`/${team}/-/settings/prices`}>Prices</LinkButton>}>
          {explainNoPrice(unpriced_models)} The other sums here leave it out.
        </Callout>
      )}
      {total > 0 && <Days days={usage.by_day} />}
      {usage.limits.length > 0 && <Limits team={team} limits={usage.limits} />}
      {usage.by_model.length ? (
        <>
          <Shares title="By person" shares={usage.by_person} total={total} />
          <Shares title="By model" shares={usage.by_model} total={total} />
          <Shares title="By task" shares={usage.by_task} total={total} label={taskLink} />
        </>
      ) : (
        <EmptyState icon={ChartColumn} title="Nothing spent in this period">
          Start a task, and what its agent uses shows here.
        </EmptyState>
      )}
    </>
  );
}

export function UsagePage(): ReactNode {
  const { team } = usePlace();
  const client = useTRPCClient();
  const search = useSearchParams();
  const period = Object.keys(PERIODS).find((days) => days === search.get("days")) ?? "30";
  const input = { team, slug: search.get("project") || undefined, days: Number(period) };
  const query = useQuery(
    useTRPC().usage.show.queryOptions(input, { refetchInterval: POLL_MS, placeholderData: keepPreviousData }),
  );
  const csv = useMutation({
    mutationFn: () => client.usage.csv.query(input),
    onSuccess: (text) => download(`usage-${team}.csv`, text),
  });
  const projects = useMe().teams.find(({ slug }) => slug === team)?.projects ?? [];
  const choose = (choice: object) =>
    history.replaceState(null, "", `?${new URLSearchParams({ ...Object.fromEntries(search), ...choice })}`);
  return (
    <Loaded query={query}>
      {(usage) => (
        <>
          <TopBar title="Usage" under="team">
            <Button icon={Download} hotkey="e" busy={csv.isPending} onClick={() => csv.mutate()}>
              Export CSV
            </Button>
          </TopBar>
          <Column heading="Usage">
            <div className="-my-4 flex flex-wrap items-center justify-between gap-2">
              <Select
                aria-label="Project"
                value={input.slug ?? ""}
                onChange={(event) => choose({ project: event.target.value })}
              >
                <option value="">All projects</option>
                {options(projects)}
              </Select>
              <Segments
                label="Period"
                options={PERIODS}
                value={period}
                onChange={(days) => choose({ days })}
              />
            </div>
            <Failure error={csv.error} />
            <Report team={team} usage={usage} />
          </Column>
        </>
      )}
    </Loaded>
  );
}
