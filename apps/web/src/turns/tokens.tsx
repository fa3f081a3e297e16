import { explainNoPrice } from "@lazy/core/turns/prices";
import { allInput, describeCost, describeShare, explainEstimate, type Usage } from "@lazy/core/turns/usage";
import type { ReactNode } from "react";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

export function Tokens({ usage }: { usage: Usage }): ReactNode {
  const { cache_read_tokens: cached, output_tokens: output, cache_read_share, estimated_requests } = usage;
  const input = allInput(usage);
  const title = [
    `${input} input tokens (${cached} from the cache) and ${output} output tokens.`,
    estimated_requests ? explainEstimate(estimated_requests) : [],
  ];
  return (
    <span title={title.flat().join(" ")}>
      {compact.format(input)} in{cache_read_share !== null && ` (${describeShare(cache_read_share)} cached)`},{" "}
      {compact.format(output)} out
      {estimated_requests > 0 && ", estimated"}
    </span>
  );
}

export function Cost({ usage }: { usage: Usage }): ReactNode {
  const { cost_usd, unpriced_models, estimated_requests, web_searches } = usage;
  const title = [
    cost_usd === null ? explainNoPrice(unpriced_models) : "At the prices in the team's settings.",
    web_searches ? `Web searches: ${web_searches}.` : [],
    estimated_requests ? explainEstimate(estimated_requests) : [],
  ];
  return <span title={title.flat().join(" ")}>{describeCost(usage)}</span>;
}
