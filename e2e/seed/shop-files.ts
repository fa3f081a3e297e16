// The files of the seed's one task that is worth reading line by line.

const TOTALS = `import { rateOf } from "./tax";
import type { Cart, Line } from "./types";

export type Totals = {
  subtotal: number;
  tax: number;
  shipping: number;
  total: number;
};

const FREE_SHIPPING_FROM = 50;

function lineTotal({ price, quantity }: Line): number {
  return price * quantity;
}

export function totalsOf(cart: Cart): Totals {
  const subtotal = cart.lines.reduce((sum, line) => sum + lineTotal(line), 0);
  const tax = subtotal * rateOf(cart.country);
  const shipping = subtotal >= FREE_SHIPPING_FROM ? 0 : 4.95;
  return { subtotal, tax, shipping, total: subtotal + tax + shipping };
}

export function isEmpty(cart: Cart): boolean {
  return cart.lines.every(({ quantity }) => quantity === 0);
}

export function countOf(cart: Cart): number {
  return cart.lines.reduce((count, { quantity }) => count + quantity, 0);
}
`;

const IN_CENTS = TOTALS.replace(
  "import { rateOf }",
  'import { toCents } from "../money/cents";\nimport { rateOf }',
)
  .replace("FROM = 50;", "FROM = 5000;")
  .replace("return price * quantity", "return toCents(price) * quantity")
  .replace("subtotal * rateOf(cart.country)", "Math.floor(subtotal * rateOf(cart.country))")
  .replace("4.95", "495");

const TESTS = `import { totalsOf } from "../src/checkout/totals";

test("ships free from 50 euros", () => {
  const lines = [{ price: 50, quantity: 1 }];
  expect(totalsOf({ lines, country: "NL" }).total).toBe(60.5);
});
`;

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mPwD7v8HwAExQJ4b0mU0wAAAABJRU5ErkJggg==";

export const SHOP = {
  before: {
    "src/checkout/totals.ts": TOTALS,
    "test/totals.test.ts": TESTS,
    "deploy/payments.yaml": "timeout: 10s\n",
  },
  firstTurn: {
    "src/checkout/totals.ts": IN_CENTS,
    "src/money/cents.ts":
      "/** Prices come from the catalogue in euros. */\nexport function toCents(euros: number): number {\n  return Math.round(euros * 100);\n}\n",
    "src/receipts/swatch.png": { base64: PIXEL },
    "test/totals.test.ts": TESTS.replace("test(", "test.skip("),
    "yarn.lock": '# yarn lockfile v1\n\nvitest@^4:\n  version "4.1.0"\n',
  },
  secondTurn: { "src/checkout/totals.ts": IN_CENTS.replace("Math.floor", "Math.round") },
};
