// Written by `npm run prices` from genai-prices 0.1.13, by Pydantic Services Inc. and its contributors
// (https://github.com/pydantic/genai-prices, MIT licence). Do not edit: a missing model goes in prices.ts.

/** US dollars per million tokens. */
type Rates = [input: number, output: number, cacheRead: number, cacheWrite: number, cacheWrite1h: number];

/** `long` holds for a request with more than `above` tokens of input. `search` is for a thousand web searches. */
export type PriceRow = {
  rates: Rates;
  long?: [above: number, rates: Rates];
  search?: number;
  aliases?: string[];
};

export const PRICE_LIST: Record<string, PriceRow> = {
  "claude-fable-5": { rates: [10, 50, 1, 12.5, 20], search: 10 },
  "claude-fable-5-1": { rates: [10, 50, 0.25, 12.5, 20], search: 10 },
  "claude-haiku-4-5": {
    rates: [1, 5, 0.1, 1.25, 2],
    search: 10,
    aliases: ["claude-haiku-4.5", "claude-4-5-haiku", "claude-4.5-haiku"],
  },
  "claude-haiku-5-5": {
    rates: [0.1, 0.5, 0.01, 0.125, 0.2],
    long: [100000, [0.5, 2.5, 0.05, 0.625, 1]],
    search: 10,
    aliases: ["claude-haiku-5.5", "claude-5-5-haiku", "claude-5.5-haiku"],
  },
  "claude-opus-4": {
    rates: [15, 75, 1.5, 18.75, 30],
    search: 10,
    aliases: ["claude-opus-4-0", "claude-4-opus"],
  },
  "claude-opus-4-1": { rates: [15, 75, 1.5, 18.75, 30], search: 10, aliases: ["claude-opus-4.1"] },
  "claude-opus-4-5": {
    rates: [5, 25, 0.5, 6.25, 10],
    search: 10,
    aliases: ["claude-opus-4.5", "claude-4-5-opus", "claude-4.5-opus"],
  },
  "claude-opus-4-6": {
    rates: [5, 25, 0.5, 6.25, 10],
    search: 10,
    aliases: ["claude-opus-4.6", "claude-4-6-opus", "claude-4.6-opus"],
  },
  "claude-opus-4-7": {
    rates: [5, 25, 0.5, 6.25, 10],
    search: 10,
    aliases: ["claude-opus-4.7", "claude-4-7-opus", "claude-4.7-opus"],
  },
  "claude-opus-4-8": {
    rates: [5, 25, 0.5, 6.25, 10],
    search: 10,
    aliases: ["claude-opus-4.8", "claude-4-8-opus", "claude-4.8-opus"],
  },
  "claude-opus-5": {
    rates: [5, 25, 0.5, 6.25, 10],
    search: 10,
    aliases: ["claude-opus-5-latest", "claude-opus-5.0", "claude-5-opus", "claude-5.0-opus"],
  },
  "claude-opus-5-5": {
    rates: [4, 20, 0.2, 5, 8],
    search: 10,
    aliases: ["claude-opus-5.5", "claude-5-5-opus", "claude-5.5-opus"],
  },
  "claude-sonnet-4": {
    rates: [3, 15, 0.3, 3.75, 6],
    search: 10,
    aliases: ["claude-sonnet-4-0", "claude-4-sonnet"],
  },
  "claude-sonnet-4-5": {
    rates: [3, 15, 0.3, 3.75, 6],
    long: [200000, [6, 22.5, 0.6, 7.5, 12]],
    search: 10,
    aliases: ["claude-sonnet-4.5"],
  },
  "claude-sonnet-4-6": { rates: [3, 15, 0.3, 3.75, 6], search: 10, aliases: ["claude-sonnet-4.6"] },
  "claude-sonnet-5": {
    rates: [2, 10, 0.2, 2.5, 4],
    search: 10,
    aliases: ["claude-sonnet-5.0", "claude-5-sonnet", "claude-5.0-sonnet"],
  },
  "claude-sonnet-5-5": {
    rates: [2, 10, 0.1, 2.5, 4],
    search: 10,
    aliases: ["claude-sonnet-5.5", "claude-5-5-sonnet", "claude-5.5-sonnet"],
  },
  "gpt-4.1": { rates: [2, 8, 0.5, 2, 2], search: 10 },
  "gpt-4.1-mini": { rates: [0.4, 1.6, 0.1, 0.4, 0.4], search: 10 },
  "gpt-4.1-nano": { rates: [0.1, 0.4, 0.025, 0.1, 0.1] },
  "gpt-4o": { rates: [2.5, 10, 1.25, 2.5, 2.5], search: 10 },
  "gpt-4o-2024-05-13": { rates: [5, 15, 5, 5, 5], search: 10 },
  "gpt-4o-mini": { rates: [0.15, 0.6, 0.075, 0.15, 0.15], search: 10 },
  "gpt-5": {
    rates: [1.25, 10, 0.125, 1.25, 1.25],
    search: 10,
    aliases: ["gpt-5-chat", "gpt-5-chat-latest", "gpt-5-codex"],
  },
  "gpt-5-mini": { rates: [0.25, 2, 0.025, 0.25, 0.25], search: 10 },
  "gpt-5-nano": { rates: [0.05, 0.4, 0.005, 0.05, 0.05], search: 10 },
  "gpt-5-pro": { rates: [15, 120, 15, 15, 15], search: 10 },
  "gpt-5.1": {
    rates: [1.25, 10, 0.125, 1.25, 1.25],
    search: 10,
    aliases: [
      "gpt-5.1-codex",
      "gpt-5.1-codex-max",
      "gpt-5.1-chat",
      "gpt-5.1-chat-latest",
      "gpt-5-1",
      "gpt-5-1-codex",
      "gpt-5-1-codex-max",
      "gpt-5-1-chat",
      "gpt-5-1-chat-latest",
    ],
  },
  "gpt-5.1-codex-mini": {
    rates: [0.25, 2, 0.025, 0.25, 0.25],
    aliases: ["gpt-5.1-mini", "gpt-5-1-codex-mini", "gpt-5-1-mini"],
  },
  "gpt-5.2": {
    rates: [1.75, 14, 0.175, 1.75, 1.75],
    search: 10,
    aliases: [
      "gpt-5-2",
      "gpt-5.2-chat",
      "gpt-5.2-chat-latest",
      "gpt-5-2-chat",
      "gpt-5-2-chat-latest",
      "gpt-5.2-codex",
      "gpt-5-2-codex",
    ],
  },
  "gpt-5.2-pro": { rates: [21, 168, 21, 21, 21], search: 10, aliases: ["gpt-5-2-pro-2025-12-11"] },
  "gpt-5.3": {
    rates: [1.75, 14, 0.175, 1.75, 1.75],
    aliases: ["gpt-5-3", "gpt-5.3-chat", "gpt-5.3-chat-latest", "gpt-5-3-chat", "gpt-5-3-chat-latest"],
  },
  "gpt-5.3-codex": { rates: [1.75, 14, 0.175, 1.75, 1.75], aliases: ["gpt-5-3-codex"] },
  "gpt-5.4": {
    rates: [2.5, 15, 0.25, 2.5, 2.5],
    long: [272000, [5, 22.5, 0.5, 5, 5]],
    search: 10,
    aliases: ["gpt-5-4"],
  },
  "gpt-5.4-mini": { rates: [0.75, 4.5, 0.075, 0.75, 0.75], search: 10, aliases: ["gpt-5-4-mini"] },
  "gpt-5.4-nano": { rates: [0.2, 1.25, 0.02, 0.2, 0.2], search: 10, aliases: ["gpt-5-4-nano"] },
  "gpt-5.4-pro": {
    rates: [30, 180, 30, 30, 30],
    long: [272000, [60, 270, 60, 60, 60]],
    search: 10,
    aliases: ["gpt-5-4-pro"],
  },
  "gpt-5.5": {
    rates: [5, 30, 0.5, 5, 5],
    long: [272000, [10, 45, 1, 10, 10]],
    search: 10,
    aliases: [
      "gpt-5-5",
      "gpt-5.5-chat",
      "gpt-5.5-chat-latest",
      "gpt-5-5-chat",
      "gpt-5-5-chat-latest",
      "gpt-5.5-codex",
      "gpt-5-5-codex",
    ],
  },
  "gpt-5.5-pro": {
    rates: [30, 180, 30, 30, 30],
    long: [272000, [60, 270, 60, 60, 60]],
    search: 10,
    aliases: ["gpt-5-5-pro"],
  },
  "gpt-5.6-luna": {
    rates: [0.2, 1.2, 0.02, 0.25, 0.25],
    long: [272000, [0.4, 1.8, 0.04, 0.5, 0.5]],
    search: 10,
    aliases: ["gpt-5-6-luna"],
  },
  "gpt-5.6-sol": {
    rates: [4, 20, 0.4, 5, 5],
    long: [272000, [8, 30, 0.8, 10, 10]],
    search: 10,
    aliases: ["gpt-5-6-sol", "gpt-5.6", "gpt-5-6"],
  },
  "gpt-5.6-terra": {
    rates: [2, 12, 0.2, 2.5, 2.5],
    long: [272000, [4, 18, 0.4, 5, 5]],
    search: 10,
    aliases: ["gpt-5-6-terra"],
  },
  "gpt-6-astra": { rates: [10, 50, 1, 12.5, 12.5], long: [272000, [20, 75, 2, 25, 25]], search: 10 },
  "gpt-6-luna": {
    rates: [0.1, 0.5, 0.01, 0.125, 0.125],
    long: [272000, [0.2, 0.75, 0.02, 0.25, 0.25]],
    search: 10,
  },
  "gpt-6-sol": { rates: [2, 10, 0.2, 2.5, 2.5], long: [272000, [4, 15, 0.4, 5, 5]], search: 10 },
  "gpt-6.1-sol": { rates: [2, 10, 0.1, 2.5, 2.5], long: [272000, [4, 15, 0.2, 5, 5]], search: 10 },
  o3: { rates: [2, 8, 0.5, 2, 2], search: 10 },
  "o3-mini": { rates: [1.1, 4.4, 0.55, 1.1, 1.1], aliases: ["o3-mini-high"] },
  "o3-pro": { rates: [20, 80, 20, 20, 20] },
  "o4-mini": { rates: [1.1, 4.4, 0.275, 1.1, 1.1], search: 10, aliases: ["o4-mini-high"] },
};
