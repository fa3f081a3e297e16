import { explainNoPrice } from "@lazy/core/turns/prices";
import { describeCost, type Usage } from "@lazy/core/turns/usage";
import type { ReactNode } from "react";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

export function Tokens({ usage }: { usage: Usage }): ReactNode {
  const { cache_read_tokens: cached, output_tokens: output } = usage;
  const input = usage.input_tokens + usage.cache_write_tokens + cached;
  return (
    <span title={`${input} input tokens (${cached} from the cache) and ${output} output tokens`}>
      {compact.format(input)} in, {compact.format(output)} out
    </span>
  );
}

export function Cost({ usage }: { usage: Usage }): ReactNode {
  const title = usage.cost_usd === null ? explainNoPrice(usage.unpriced_models) : "At list prices";
  return <span title={title}>{describeCost(usage)}</span>;
}
