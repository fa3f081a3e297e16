import { z } from "zod";
import { oneLine } from "../text/harmless";
import { priceOf } from "./prices";

const count = z.number().int().nonnegative();

export const modelUsageSchema = z.object({
  model: z.string().max(200).overwrite(oneLine),
  requests: count,
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: count,
  cache_write_tokens: count,
});

export type ModelUsage = z.infer<typeof modelUsageSchema>;

export type Usage = Omit<ModelUsage, "model"> & {
  models: string[];
  /** At list prices. Null if any of the models has none. */
  cost_usd: number | null;
  unpriced_models: string[];
};

function sumCounts(rows: ModelUsage[]): Omit<ModelUsage, "model"> {
  const sum = (key: Exclude<keyof ModelUsage, "model">) => rows.reduce((total, row) => total + row[key], 0);
  return {
    requests: sum("requests"),
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cache_read_tokens: sum("cache_read_tokens"),
    cache_write_tokens: sum("cache_write_tokens"),
  };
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

export function totalUsage(byModel: ModelUsage[]): Usage {
  const rows = addUsage(byModel, []);
  const unpriced_models: string[] = [];
  let millionths = 0;
  for (const row of rows) {
    const price = priceOf(row.model);
    if (!price) unpriced_models.push(row.model);
    else
      millionths +=
        row.input_tokens * price.input +
        row.output_tokens * price.output +
        row.cache_read_tokens * price.cache_read +
        row.cache_write_tokens * price.cache_write;
  }
  const cost_usd = unpriced_models.length > 0 ? null : millionths / 1e6;
  return { models: rows.map((row) => row.model), ...sumCounts(rows), cost_usd, unpriced_models };
}

export function describeCost({ cost_usd }: Pick<Usage, "cost_usd">): string {
  if (cost_usd === null) return "no price";
  if (cost_usd > 0 && cost_usd < 0.01) return "<$0.01";
  return cost_usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}
