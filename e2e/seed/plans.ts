import { SCREENSHOT_COMMAND } from "@lazy/core/prompts/attach-prompt";
import { adminPage, LOCKS, ported, RESOURCES, testsOf } from "./api-files";
import { SHOP } from "./shop-files";

/** What the seed does with a task once its turn has ended. `backlog` is never started, and `working` never ends. */
export type After =
  "backlog" | "working" | "accept" | "close" | "reject" | "submit" | "merging" | "stop" | "spend" | "pair";

export type Plan = { goal: string; turns: object[]; after?: After; fields?: object; [more: string]: unknown };

const codeOf = (goal: string) => goal.toLowerCase().split(/\W+/).slice(0, 3).join("-");

function task(goal: string, more: Partial<Plan> = {}, turn: object = {}): [string, Plan] {
  const code = codeOf(goal);
  const lines = goal.split(" ").map((word, at) => `export const step${at} = ${JSON.stringify(word)};\n`);
  return [code, { goal, turns: [{ files: { [`src/${code}.ts`]: lines.join("") }, ...turn }], ...more }];
}

const working = (goal: string, progress: string) =>
  task(goal, { after: "working" }, { progress, seconds: 86_400 });

const LONG_REPORT = [
  "The importer now streams, so a 2 GB export needs 60 MB of memory.",
  "## What changed\n\n| Part | Before | Now |\n| --- | --- | --- |\n| Parser | whole file | row by row |\n| Errors | first only | all, with their line |",
  ...Array.from(
    { length: 12 },
    (_, at) =>
      `### Case ${at + 1}\n\n${"A row whose quoted field holds a line break stays one row. ".repeat(4)}`,
  ),
  '<img src="https://example.com/pixel.png"> \u001b[31mand a colour code\u001b[0m stay text.',
].join("\n\n");

const WALKTHROUGH = [
  {
    title: "Totals in whole cents",
    summary: "Each price becomes cents before it is multiplied, so no sum holds a fraction.",
    paths: ["src/checkout"],
  },
  { title: "Tests", summary: "One test still expects a total in euros.", paths: ["test"] },
  { title: "From euros to cents", summary: "The one place that rounds a price.", paths: ["src/money"] },
];

const FINDINGS = {
  verdict: "needs_work",
  findings: [
    {
      severity: "high",
      category: "data",
      file: "src/checkout/totals.ts",
      line: 20,
      title: "Tax is rounded down",
      description: "Invoices round half up, so an order and its invoice can differ by a cent.",
    },
  ],
  security: "No input reaches a query or a page.",
  data_integrity: "Stored orders keep their amounts.",
};

/** The turn adds a page, and attaches a picture of it. */
const withPage = (name: string, page: string) => ({
  files: { [`admin/${name}.html`]: page },
  attach: {
    command: SCREENSHOT_COMMAND.replace("http://localhost:PORT/", `"file://$PWD/admin/${name}.html"`),
    name: "page.png",
    caption: `The admin's list of ${name}`,
  },
});

/** What a child's first turn does beyond the port, or instead of it. */
const FIRST_TURNS: Record<string, { files?: object; [more: string]: unknown }> = {
  orders: withPage(
    "orders",
    adminPage("Orders", "#4338ca", [
      ["#1042", "Paid", "€84.00"],
      ["#1041", "Shipped", "€19.95"],
      ["#1040", "Refunded", "€240.50"],
    ]),
  ),
  products: withPage(
    "products",
    adminPage("Products", "#0f766e", [
      ["Wool scarf", "12 in stock", "€29.00"],
      ["Rain jacket", "3 in stock", "€119.00"],
      ["Canvas bag", "Sold out", "€18.50"],
    ]),
  ),
  invoices: { files: { "src/invoices.js": ported("invoices", "invoice") } },
  coupons: { files: { "test/coupons.test.js": testsOf("coupons") } },
  shipments: {
    files: { "test/shipments.test.js": testsOf("shipments", LOCKS.replace("test(", "test.skip(")) },
  },
  payouts: {
    files: { "src/payouts.js": ported("payouts", "payouts_view") },
    report: "Payouts now go through the query layer. All tests pass.",
  },
  webhooks: {
    attach: { command: "npm test > $TMPDIR/tests.log", name: "tests.log", caption: "The whole test run" },
  },
};

const CHILDREN = RESOURCES.map((name, at): [string, Plan] => {
  const turn = FIRST_TURNS[name] ?? {};
  const port = { [`src/${name}.js`]: ported(name) };
  const plan: Plan = {
    goal: `Port ${name} to the new query layer`,
    turns: [{ ...turn, files: { ...port, ...turn.files }, seconds: 1 + ((at * 5) % 7) }],
  };
  if (name === "invoices") plan.mend = port;
  if (name === "refunds" || name === "stock") {
    plan.sendBack = "The report names no test. Add one.";
    plan.turns.push({ files: { [`test/${name}.test.js`]: testsOf(name) }, seconds: 2 });
  }
  if (name === "payouts")
    plan.defer = "Payouts read a view that only production has. May I add it to the migrations?";
  return [`port-${name}`, plan];
});

/** Three projects' plans by code. A cluster's children are its driver's to create. */
export const PLANS: Record<string, Record<string, Plan>> = {
  shop: Object.fromEntries([
    [
      "totals-in-cents",
      {
        goal: "Compute checkout totals in whole cents",
        fields: {
          type: "fix",
          review: "separate",
          tags: ["billing"],
          prompt: "Three items of €0.10 come to €0.30000000000000004 on the receipt.",
        },
        turns: [
          {
            files: SHOP.firstTurn,
            report: "Totals are now whole cents from the first line on. The tests pass.",
            final: { commit_message: "Compute checkout totals in whole cents", walkthrough: WALKTHROUGH },
          },
          { files: SHOP.secondTurn, report: "Tax now rounds half up, as the invoices do." },
        ],
        verdict: FINDINGS,
      },
    ],
    task(
      "Stream the catalogue importer so that an export of any size can be loaded, and report each bad row with its line, its column and the value that was found, without stopping at the first of them",
      {},
      { report: LONG_REPORT },
    ),
    task(
      "Expire abandoned carts",
      {},
      {
        raise: { title: "After how long is a cart abandoned?", options: ["One day", "One week", "30 days"] },
      },
    ),
    task("Show delivery dates on the product page", { after: "submit", fields: { type: "feature" } }),
    task("Raise the payment timeout", {}, { files: { "deploy/payments.yaml": "timeout: 30s\n" } }),
    working("Speed up the search index build", "Profiling the tokenizer"),
    task("Fix the coupon field on Safari", { after: "accept", fields: { type: "fix" } }),
    task("Translate the receipts", { after: "backlog", fields: { tags: ["i18n"] } }),
    task("Add gift cards", { after: "backlog", fields: { type: "feature", tags: ["billing"] } }),
    task("Try a second payment provider", { after: "reject", fields: { type: "spike" } }),
  ]),
  api: Object.fromEntries([
    [
      "query-layer",
      {
        goal: "Move every resource to the new query layer",
        fields: { type: "cluster" },
        children: CHILDREN.map(([code]) => code),
        turns: [{ report: "Eleven resources are ported and tested. Payouts waits for your answer." }],
      },
    ],
    ...CHILDREN,
    task("Rotate the signing keys", {}, { crash: "connect ECONNREFUSED: the key store is not running" }),
    task("Upgrade the database driver", { fields: { agent: "missing" } }),
    task(
      "Remove the flaky retry test",
      { after: "spend" },
      { final: false, report: "It still fails one run in five." },
    ),
    working("Paginate the audit endpoint", "Running the contract tests"),
    task("Return 429 with Retry-After", { after: "accept" }),
    task("Drop the v1 routes", { after: "backlog", fields: { type: "migrate" } }),
    task(
      "Log slow queries",
      { fields: { tags: ["ops"] } },
      { files: { "src/invoices.js": "console.time(byId);\n" } },
    ),
    task("Cache the country list", { after: "close" }),
  ]),
  handbook: Object.fromEntries([
    task("Rewrite the onboarding guide", { fields: { type: "document" } }),
    task("Check every external link", { after: "merging" }),
    task(
      "Document the refund policy",
      {},
      { final: false, report: "I drafted two sections, and was unsure about the third." },
    ),
    task("Draw the deployment diagram", { after: "stop" }, { seconds: 86_400 }),
    task("List the on-call duties", { after: "backlog" }),
    task("Explain the release train", { after: "backlog" }),
    task("Shorten the style guide", { after: "pair" }),
    task("Archive the 2024 roadmap", { after: "backlog", fields: { type: "tidy" } }),
    task("Fix the glossary order", { fields: { type: "tidy" } }),
  ]),
};
