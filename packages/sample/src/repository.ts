export const SAMPLE_CLUSTER = {
  code: "first-feedback",
  goal: "Fix what the first users reported",
  prompt: "Each child is one report. They should land together, as one change.\n",
};

/** With `SAMPLE_TASK`, these are the cluster's children, and all that the scripted model can solve. */
export const OTHER_SAMPLE_TASKS = {
  commas: {
    code: "read-commas",
    goal: "Accept amounts with commas, such as 1,250.00",
    prompt: "People paste amounts from their bank, and 1,250.00 is refused. Add a test.\n",
  },
  typo: {
    code: "explain-bad-amounts",
    goal: "Explain a mistyped amount without a stack trace",
    prompt: "`split-bill twelve Ana` prints a stack trace. It should print the reason, and exit with 2.\n",
  },
};

export const SAMPLE_TASK = {
  code: "fix-lost-cents",
  goal: "Stop losing cents when a bill does not divide evenly",
  prompt: `Splitting $100.00 between three people gives $33.33 each, so a cent goes missing.

The shares must always add up to the bill, and differ by one cent at most. Add tests, say in the README who pays the extra cents, and show the page.
`,
};

/** A small Node project with no dependencies, by path. */
export const SAMPLE_FILES: Record<string, string> = {
  ".gitignore": "node_modules/\n",
  "lazy.toml": `[automation]
accept_check = "node --test"
`,
  "package.json": `{
  "name": "split-bill",
  "version": "1.0.0",
  "description": "Split a bill between friends.",
  "private": true,
  "type": "module",
  "bin": { "split-bill": "src/cli.js" },
  "scripts": { "test": "node --test" }
}
`,
  "README.md": `# split-bill

Splits a bill between friends.

\`\`\`console
$ node src/cli.js 84.00 Ana Ben Cy
Ana  $28.00
Ben  $28.00
Cy   $28.00
\`\`\`

\`node src/server.js\` serves the same as a page, and prints its address.

Amounts are kept in whole cents.

Run the tests with \`node --test\`. A commit's subject begins with \`feat:\` or \`fix:\`, and its
\`Changelog\` trailer is \`added\` or \`fixed\`.
`,
  "src/money.js": `/** "12.5" is 1250 cents. */
export function parseAmount(text) {
  const match = /^\\$?(\\d+)(?:\\.(\\d{1,2}))?$/.exec(text);
  if (!match) throw new RangeError(\`"\${text}" is not an amount, such as 12.50\`);
  return Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0"));
}

export function formatAmount(cents) {
  return \`$\${(cents / 100).toFixed(2)}\`;
}
`,
  "src/split.js": `/** Each person's share of a bill, in cents. */
export function split(cents, people) {
  if (!Number.isInteger(people) || people < 1) {
    throw new RangeError("A bill needs at least one person");
  }
  const share = Math.round(cents / people);
  return Array.from({ length: people }, () => share);
}
`,
  "src/cli.js": `#!/usr/bin/env node
import { formatAmount, parseAmount } from "./money.js";
import { split } from "./split.js";

const [amount, ...names] = process.argv.slice(2);
if (names.length === 0) {
  console.error("Usage: split-bill AMOUNT NAME...");
  process.exit(2);
}

const shares = split(parseAmount(amount), names.length);
const width = Math.max(...names.map((name) => name.length));
names.forEach((name, index) => {
  console.log(\`\${name.padEnd(width)}  \${formatAmount(shares[index])}\`);
});
`,
  "src/page.js": `import { formatAmount, parseAmount } from "./money.js";
import { split } from "./split.js";

const STYLE = \`body { margin: 0; padding: 40px 4vw; background: #0f766e; color: white; font: 40px sans-serif }
h1 { margin: 0 0 32px; font-size: 64px }
ul { display: flex; flex-wrap: wrap; gap: 24px; margin: 0; padding: 0; list-style: none }
li { flex: 1; padding: 24px 32px; border-radius: 20px; background: white; color: #134e4a }
b { display: block; font-size: 64px }\`;

const escape = (text) => text.replace(/[&<>]/g, (sign) => \`&#\${sign.charCodeAt(0)};\`);

export function billPage(amount, names) {
  const cents = parseAmount(amount);
  const shares = split(cents, names.length);
  const cards = names.map((name, index) => \`<li>\${escape(name)} <b>\${formatAmount(shares[index])}</b></li>\`);
  return \`<!doctype html><meta charset="utf-8"><title>split-bill</title><style>\${STYLE}</style>
<h1>The bill is \${formatAmount(cents)}</h1><ul>\${cards.join("")}</ul>\`;
}
`,
  "src/server.js": `import { createServer } from "node:http";
import { billPage } from "./page.js";

const server = createServer((request, response) => {
  const query = new URL(request.url, "http://localhost").searchParams;
  try {
    const page = billPage(query.get("amount") ?? "100.00", (query.get("names") ?? "Ana,Ben,Cy").split(","));
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  } catch (error) {
    response.writeHead(400, { "content-type": "text/plain" }).end(error.message);
  }
});
server.listen(0, "localhost", () => console.log(\`http://localhost:\${server.address().port}/\`));
`,
  "test/page.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { billPage } from "../src/page.js";

test("shows each person's share", () => {
  assert.match(billPage("84.00", ["Ana", "Ben"]), /Ben <b>\\$42\\.00/);
});

test("does not take a decimal comma for a bill a hundred times as large", () => {
  assert.throws(() => billPage("12,50", ["Ana"]), RangeError);
});
`,
  "test/money.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAmount, parseAmount } from "../src/money.js";

test("reads and prints amounts", () => {
  assert.equal(parseAmount("12.5"), 1250);
  assert.equal(formatAmount(1250), "$12.50");
});

test("refuses what is not an amount", () => {
  assert.throws(() => parseAmount("twelve"), RangeError);
});
`,
  "test/split.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { split } from "../src/split.js";

test("splits an even bill into equal shares", () => {
  assert.deepEqual(split(8400, 3), [2800, 2800, 2800]);
});

test("charges everyone the same", () => {
  assert.equal(new Set(split(10000, 3)).size, 1);
});

test("refuses a bill with nobody to pay it", () => {
  assert.throws(() => split(8400, 0), RangeError);
});
`,
};
