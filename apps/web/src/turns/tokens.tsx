import type { Usage } from "@lazy/core/turns/usage";
import type { ReactNode } from "react";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

export function Tokens({ usages }: { usages: Usage[] }): ReactNode {
  const sum = (key: Extract<keyof Usage, `${string}_tokens`>) =>
    usages.reduce((total, usage) => total + usage[key], 0);
  const cached = sum("cache_read_tokens");
  const input = sum("input_tokens") + sum("cache_write_tokens") + cached;
  const output = sum("output_tokens");
  return (
    <span title={`${input} input tokens (${cached} from the cache) and ${output} output tokens`}>
      {compact.format(input)} in, {compact.format(output)} out
    </span>
  );
}
