import { z } from "zod";
import { dollars } from "../settings/values";
import { PRICE_LIST, type PriceRow } from "./price-list";

/** What a person enters, in US dollars per million tokens. */
export const priceSchema = z.object({
  input: dollars,
  output: dollars,
  cache_read: dollars,
  cache_write: dollars,
});

/** `cache_write` is for five minutes. */
export type Rates = z.infer<typeof priceSchema> & { cache_write_1h?: number };

export type Price = Rates & {
  /** For the whole of a request with more than `above` tokens of input. */
  long_context?: Rates & { above: number };
  /** For a thousand. */
  web_searches?: number;
};

export function describePrice({ input, output, cache_read, cache_write }: Price): string {
  return `input $${input}, output $${output}, cache read $${cache_read}, cache write $${cache_write}`;
}

/** Unless it is given, Anthropic's ratio holds: twice the input for an hour, against 1.25 times for five minutes. */
export function hourWriteRate({ cache_write_1h, cache_write }: Rates): number {
  return cache_write_1h ?? 1.6 * cache_write;
}

/** What both providers charge for a thousand. */
export const USUAL_SEARCH_FEE = 10;

export function searchFee({ web_searches, output }: Price): number {
  return web_searches ?? (output > 0 ? USUAL_SEARCH_FEE : 0);
}

/*
 * Models that the list lacks. A row is ignored once the list has its model. The figures are from the providers'
 * pages and from others' quotes of them, dated September to December 2026. Where those give no price for the
 * one-hour cache or a long context, it follows the provider's rule for its other models.
 */
const UNLISTED: Record<string, PriceRow> = {
  "claude-fable-5-2": { rates: [8, 40, 0.2, 10, 16] },
  "claude-mythos-5": { rates: [10, 50, 1, 12.5, 20] },
  "claude-mythos-5-1": { rates: [10, 50, 0.25, 12.5, 20] },
  "claude-mythos-5-2": { rates: [8, 40, 0.2, 10, 16] },
  // Opus's rates and Sonnet's for the cache are worked back from a reseller's, which are 75% of Anthropic's.
  "claude-opus-5-6": { rates: [4, 20, 0.2, 5, 8] },
  "claude-sonnet-5-6": { rates: [2, 10, 0.1, 2.5, 4] },
  "gpt-6.1-terra": { rates: [1, 5, 0.05, 1.25, 1.25], long: [272_000, [2, 7.5, 0.1, 2.5, 2.5]] },
  "gpt-6.2-sol": { rates: [2, 10, 0.1, 2.5, 2.5], long: [272_000, [4, 15, 0.2, 5, 5]] },
  "gpt-6.2-astra": { rates: [8, 40, 0.4, 10, 10], long: [272_000, [16, 60, 0.8, 20, 20]] },
  "gpt-6.3-astra": { rates: [8, 40, 0.4, 10, 10], long: [272_000, [16, 60, 0.8, 20, 20]] },
};

function ratesOf([input, output, cache_read, cache_write, cache_write_1h]: PriceRow["rates"]): Rates {
  return { input, output, cache_read, cache_write, cache_write_1h };
}

function priceIn({ rates, long, search }: PriceRow): Price {
  return {
    ...ratesOf(rates),
    ...(long && { long_context: { above: long[0], ...ratesOf(long[1]) } }),
    web_searches: search ?? USUAL_SEARCH_FEE,
  };
}

export type Prices = ReadonlyMap<string, Price>;

export const LIST_PRICES: Prices = new Map(
  Object.entries({ ...UNLISTED, ...PRICE_LIST }).map(([model, row]) => [model, priceIn(row)]),
);

/** The list's other names for its models, which the team's settings do not show. */
const ALIAS_PRICES: Prices = new Map(
  Object.values(PRICE_LIST).flatMap((row) => (row.aliases ?? []).map((alias) => [alias, priceIn(row)])),
);

/** Retired models and the slow "pro" ones cost several times what an agent's model does. */
const OUT_OF_USE = /-pro$|^claude-opus-4(-1)?$/;

/** A model with no price counts as the dearest in common use, so that it cannot get round the limits. */
export const [DEAREST_MODEL, DEAREST_PRICE] = [...LIST_PRICES]
  .filter(([model]) => !OUT_OF_USE.test(model))
  .reduce((dearest, next) => (sumOfRates(next[1]) >= sumOfRates(dearest[1]) ? next : dearest));

function sumOfRates(price: Price): number {
  return price.input + price.output + price.cache_read + price.cache_write + hourWriteRate(price);
}

export function explainNoPrice(models: string[]): string {
  return `No price is known for ${models.join(", ")}. Spend limits count it as ${DEAREST_MODEL}, the dearest listed model in common use, until an admin enters its price in the team's settings.`;
}

const undated = (model: string) => model.replace(/[-@](\d{8}|\d{4}-\d{2}-\d{2})$/, "");

/** The provider's own names for a model that OpenRouter, LiteLLM, Bedrock or Vertex has spelt its way, the exact one first. */
function listNames(model: string): string[] {
  const bare = model
    .slice(model.lastIndexOf("/") + 1)
    .replace(/^([a-z-]+\.)?(anthropic|openai)\./, "")
    .replace(/(-v\d+(:\d+)?|@default|\[1m\])$/, "");
  const name = undated(bare);
  if (!name.startsWith("claude-")) return [bare, name];
  return [bare, name, name.replace(/^claude-([\d.]+)-([a-z]+)$/, "claude-$2-$1").replaceAll(".", "-")];
}

/**
 * The team's own price wins, then the endpoint's, then the list's. A dated id, or a gateway's spelling, has the
 * price of the plain one, unless it has its own. Any other unlisted id has none, however similar its name.
 */
export function priceOf(model: string, own?: Prices, endpoint?: Price | null): Price | null {
  const names = listNames(model);
  const owns = [model, undated(model), ...names].map((name) => own?.get(name)).find(Boolean);
  const listed = names.map((name) => ALIAS_PRICES.get(name) ?? LIST_PRICES.get(name)).find(Boolean);
  return owns ?? endpoint ?? listed ?? null;
}
