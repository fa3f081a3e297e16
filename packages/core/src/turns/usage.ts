import { z } from "zod";
import { oneLine } from "../text/harmless";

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

export type Usage = Omit<ModelUsage, "model"> & { models: string[] };

export function totalUsage(byModel: ModelUsage[]): Usage {
  const sum = (key: Exclude<keyof ModelUsage, "model">) =>
    byModel.reduce((total, row) => total + row[key], 0);
  return {
    models: byModel.map((row) => row.model),
    requests: sum("requests"),
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cache_read_tokens: sum("cache_read_tokens"),
    cache_write_tokens: sum("cache_write_tokens"),
  };
}
