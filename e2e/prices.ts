// Writes packages/core/src/turns/price-list.ts from the installed release of genai-prices.
import { readFileSync, writeFileSync } from "node:fs";
import {
  calcPrice,
  findProvider,
  type MatchLogic,
  type ModelInfo,
  type ModelPrice,
} from "@pydantic/genai-prices";

const ROOT = new URL("..", import.meta.url);

/** The models that an agent can work with. */
const WANTED = /^(claude-(?!2|3|v1)|gpt-(4\.1|4o|[5-9])|o[34])/;
const UNWANTED = /image|audio|realtime|search|transcribe|tts|:|\.ft-/;
const DATE = /-(\d{8}|\d{4}-\d\d-\d\d)$/;

const rate = (price: ModelPrice[string], isLong: boolean) =>
  typeof price === "object" ? (isLong ? price.tiers[0]?.price : price.base) : price;

/** With no price of its own, a cached token costs what any input does. */
function ratesOf(price: ModelPrice, isLong: boolean): (number | undefined)[] {
  const [input, output, read = input, write = input, write1h = write] = [
    price.input_mtok,
    price.output_mtok,
    price.cache_read_mtok,
    price.cache_write_mtok,
    price.cache_write_1h_mtok,
  ].map((one) => rate(one, isLong));
  return [input, output, read, write, write1h];
}

/** The whole ids that a rule names. A prefix that ends in a separator or a year is none. */
function idsIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(idsIn);
  if ("equals" in match) return [match.equals];
  return "starts_with" in match && !/([-@]|-\d{4})$/.test(match.starts_with) ? [match.starts_with] : [];
}

function rowOf(providerId: string, { id, match }: ModelInfo): string {
  const name = id.replace(/-0$/, "");
  const ids = [name, ...idsIn(match)];
  // A dated id finds the price of the plain one by itself.
  const aliases = ids.filter(
    (one) => one !== name && !UNWANTED.test(one) && !(DATE.test(one) && ids.includes(one.replace(DATE, ""))),
  );
  // The library picks today's price where a model's has changed.
  const price = calcPrice({ input_tokens: 1 }, id, { providerId })?.model_price;
  if (!price?.input_mtok || !price.output_mtok) throw new Error(`genai-prices has no price for ${id}.`);
  const tiers = Object.values(price).flatMap((one) => (typeof one === "object" ? one.tiers : []));
  const [above, ...others] = new Set(tiers.map(({ start }) => start));
  if (others.length) throw new Error(`${id} has several context tiers, and Lazy's prices hold one.`);
  const row = {
    rates: ratesOf(price, false),
    long: above && [above, ratesOf(price, true)],
    search: price.web_searches_kcount,
    aliases: aliases.length ? aliases : undefined,
  };
  return `"${name}": ${JSON.stringify(row)},`;
}

const rows = ["anthropic", "openai"].flatMap((providerId) =>
  (findProvider({ providerId })?.models ?? [])
    .filter(({ id }) => WANTED.test(id) && !UNWANTED.test(id))
    .map((model) => rowOf(providerId, model)),
);
const { version } = JSON.parse(
  readFileSync(new URL("node_modules/@pydantic/genai-prices/package.json", ROOT), "utf8"),
);

writeFileSync(
  new URL("packages/core/src/turns/price-list.ts", ROOT),
  `// Written by \`npm run prices\` from genai-prices ${version}, by Pydantic Services Inc. and its contributors
// (https://github.com/pydantic/genai-prices, MIT licence). Do not edit: a missing model goes in prices.ts.

/** US dollars per million tokens. */
type Rates = [input: number, output: number, cacheRead: number, cacheWrite: number, cacheWrite1h: number];

/** \`long\` holds for a request with more than \`above\` tokens of input. \`search\` is for a thousand web searches. */
export type PriceRow = { rates: Rates; long?: [above: number, rates: Rates]; search?: number; aliases?: string[] };

export const PRICE_LIST: Record<string, PriceRow> = {
${rows.join("\n")}
};
`,
);
console.log(`Wrote ${rows.length} prices from genai-prices ${version}.`);
