import { describeAmount, describeCost, describeShare } from "@lazy/core/turns/usage";
import clsx from "clsx";
import type { ReactNode } from "react";
import type { UsageView } from "@/client/trpc";
import { Section } from "@/ui/section";

type Share = UsageView["by_day"][number];

export const dollars = (cost_usd: number): string => describeCost({ cost_usd });

export function describeTokens(tokens: number): string {
  return tokens.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

export function Bar({ part, isFull }: { part: number; isFull?: boolean }): ReactNode {
  return (
    <div className="h-1 rounded-full bg-hover">
      <div
        className={clsx("h-full rounded-full", isFull ? "bg-warn" : "bg-accent-fill")}
        style={{ width: `${100 * Math.min(1, part || 0)}%` }}
      />
    </div>
  );
}

type Props = { title: string; shares: Share[]; total: number; label?: (share: Share) => ReactNode };

export function Shares({ title, shares, total, label = ({ name }) => name }: Props): ReactNode {
  return (
    <Section title={title}>
      <ul className="rows">
        {shares.map((share) => (
          <li key={share.key} className="flex flex-col gap-1.5 px-3 py-2.5">
            <div className="flex items-baseline gap-3 tabular-nums">
              <span className="flex-1 truncate">{label(share)}</span>
              <span className="whitespace-nowrap text-faint text-xs">
                {describeTokens(share.tokens)} tokens
                {share.cache_read_share !== null && (
                  <span title="Of the input" className="max-sm:hidden">
                    , {describeShare(share.cache_read_share)} cached
                  </span>
                )}
              </span>
              <span className="min-w-14 whitespace-nowrap text-right font-medium">
                {describeAmount(share)}
              </span>
            </div>
            <Bar part={share.cost_usd / total} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

const dateOf = (day: string) =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export function Days({ days }: { days: Share[] }): ReactNode {
  const most = Math.max(...days.map(({ cost_usd }) => cost_usd));
  return (
    <Section title="By day" aside={<span className="text-faint text-xs">Highest: {dollars(most)}</span>}>
      <div>
        <ol className="flex h-32 gap-px border-b sm:gap-0.5">
          {days.map((day) => {
            const words = `${dateOf(day.key)}: ${describeAmount(day)}, ${describeTokens(day.tokens)} tokens`;
            return (
              <li key={day.key} title={words} className="relative flex flex-1 items-end hover:bg-hover">
                <span className="sr-only">{words}</span>
                <div
                  className="w-full rounded-t-xs bg-accent-fill"
                  style={{ height: `${(100 * day.cost_usd) / (most || 1)}%` }}
                />
              </li>
            );
          })}
        </ol>
        <div className="mt-1 flex justify-between text-faint text-xs">
          <span>{dateOf(days[0]?.key ?? "")}</span>
          <span>Today (UTC)</span>
        </div>
      </div>
    </Section>
  );
}
