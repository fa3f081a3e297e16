import { z } from "zod";
import { oneLine } from "../text/harmless";
import { plural } from "../text/plural";
import { DEAREST_PRICE, hourWriteRate, type Price, priceOf, type Rates, searchFee } from "./prices";

const count = z.number().int().nonnegative();

const totals = {
  requests: count,
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: count,
  cache_write_tokens: count,
};

/** Each is left out while it is 0. */
const details = {
  /** Of `requests`, those whose tokens the provider did not report in full. */
  estimated_requests: count.optional(),
  web_searches: count.optional(),
  /** Of `cache_write_tokens`, those that are kept for an hour. */
  cache_write_1h_tokens: count.optional(),
  /** Of each kind of token, those of requests past the model's long-context threshold. */
  long_input_tokens: count.optional(),
  long_output_tokens: count.optional(),
  long_cache_read_tokens: count.optional(),
  long_cache_write_tokens: count.optional(),
  long_cache_write_1h_tokens: count.optional(),
};

export const modelUsageSchema = z.object({
  model: z.string().max(200).overwrite(oneLine),
  ...totals,
  ...details,
});

export type ModelUsage = z.infer<typeof modelUsageSchema>;

export type Counts = Omit<ModelUsage, "model">;

/**
 * Usage with its cost at the time.
 * Null means that the model had no price, and undefined means the list price.
 */
export type PricedUsage = ModelUsage & { cost_usd?: number | null };

export type Usage = Record<keyof typeof totals | "estimated_requests" | "web_searches", number> & {
  models: string[];
  /** The part of all input that was read from the cache, from 0 to 1. Null if no input was reported. */
  cache_read_share: number | null;
  /** Null if any of the models has no price. */
  cost_usd: number | null;
  unpriced_models: string[];
};

const COUNTED = Object.keys({ ...totals, ...details }) as (keyof Counts)[];

function eachCount(of: (key: keyof Counts) => number): Counts {
  const entries = COUNTED.map((key) => [key, of(key)] as const);
  return Object.fromEntries(entries.filter(([key, value]) => value > 0 || key in totals)) as Counts;
}

/** All that the model read, from the cache or not. */
export function allInput(counts: Pick<Counts, `${"input" | "cache_read" | "cache_write"}_tokens`>): number {
  return counts.input_tokens + counts.cache_read_tokens + counts.cache_write_tokens;
}

export function sumCounts(rows: Counts[]): Counts {
  return eachCount((key) => rows.reduce((total, row) => total + (row[key] ?? 0), 0));
}

/** One row for each model, in the order of first use. */
export function addUsage(a: ModelUsage[], b: ModelUsage[]): ModelUsage[] {
  const byModel = new Map<string, ModelUsage>();
  for (const row of [...a, ...b]) {
    const before = byModel.get(row.model);
    byModel.set(row.model, { model: row.model, ...sumCounts(before ? [before, row] : [row]) });
  }
  return [...byModel.values()];
}

/** The usage in `totals` beyond what is already `known`. Stale totals add nothing. */
export function usageSince(known: ModelUsage[], totals: ModelUsage[]): ModelUsage[] {
  return totals.flatMap((total) => {
    const before = known.find(({ model }) => model === total.model);
    const more = eachCount((key) => Math.max(0, (total[key] ?? 0) - (before?.[key] ?? 0)));
    return Object.values(more).some(Boolean) ? [{ model: total.model, ...more }] : [];
  });
}

/** In millionths of a dollar. `part` picks all the tokens, or only those of long requests. */
function tokenCost(rates: Rates, counts: Counts, part: "" | "long_"): number {
  const { input, output, cache_read, cache_write } = rates;
  const forTheHour = Math.max(0, hourWriteRate(rates) - cache_write);
  return (
    (counts[`${part}input_tokens`] ?? 0) * input +
    (counts[`${part}output_tokens`] ?? 0) * output +
    (counts[`${part}cache_read_tokens`] ?? 0) * cache_read +
    (counts[`${part}cache_write_tokens`] ?? 0) * cache_write +
    (counts[`${part}cache_write_1h_tokens`] ?? 0) * forTheHour
  );
}

/** The details only add surcharges, so the costs of successive reports add up to the cost of their sum. */
export function costAt(price: Price | null, counts: Counts): number | null {
  if (!price) return null;
  const forLength =
    tokenCost(price.long_context ?? price, counts, "long_") - tokenCost(price, counts, "long_");
  const searches = ((counts.web_searches ?? 0) * searchFee(price)) / 1000;
  return (tokenCost(price, counts, "") + Math.max(0, forLength)) / 1e6 + searches;
}

/** The cost that counts against the spend limits. */
export function countedCost(price: Price | null, counts: Counts): number {
  return costAt(price ?? DEAREST_PRICE, counts) ?? 0;
}

/** Rounds away floating-point error. */
export function sumDollars(amounts: (number | null)[]): number {
  return Math.round(amounts.reduce((total: number, amount) => total + (amount ?? 0), 0) * 1e9) / 1e9;
}

export function totalUsage(rows: PricedUsage[]): Usage {
  const costs = rows.map((row) =>
    row.cost_usd === undefined ? costAt(priceOf(row.model), row) : row.cost_usd,
  );
  const modelsOf = (some: PricedUsage[]) => [...new Set(some.map(({ model }) => model))];
  const unpriced_models = modelsOf(rows.filter((_, at) => costs[at] === null));
  const cost_usd = unpriced_models.length > 0 ? null : sumDollars(costs);
  const sum = sumCounts(rows);
  // An estimate says nothing of the cache.
  const reported = sumCounts(rows.filter((row) => (row.estimated_requests ?? 0) < row.requests));
  return {
    models: modelsOf(rows),
    requests: sum.requests,
    input_tokens: sum.input_tokens,
    output_tokens: sum.output_tokens,
    cache_read_tokens: sum.cache_read_tokens,
    cache_write_tokens: sum.cache_write_tokens,
    cache_read_share: allInput(reported) ? reported.cache_read_tokens / allInput(reported) : null,
    estimated_requests: sum.estimated_requests ?? 0,
    web_searches: sum.web_searches ?? 0,
    cost_usd,
    unpriced_models,
  };
}

export function describeCost(usage: Pick<Usage, "cost_usd"> & { estimated_requests?: number }): string {
  const { cost_usd, estimated_requests } = usage;
  if (cost_usd === null) return "no price";
  if (cost_usd > 0 && cost_usd < 0.01) return "<$0.01";
  const amount = cost_usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
  return estimated_requests && cost_usd ? `~${amount}` : amount;
}

/** For a sum that leaves out the models with no price. Never $0 for what has none. */
export function describeAmount(
  amount: Pick<Usage, "estimated_requests" | "unpriced_models"> & { cost_usd: number },
): string {
  if (!amount.unpriced_models.length) return describeCost(amount);
  return amount.cost_usd ? `${describeCost(amount)}+` : describeCost({ cost_usd: null });
}

/** Rounded down, so that 100% means all of it. */
export function describeShare(share: number): string {
  return `${Math.floor(share * 100 + 1e-9)}%`;
}

export function explainEstimate(requests: number): string {
  return `The tokens of ${plural(requests, "request")} are estimated, because the reply was cut off or reported no usage.`;
}
