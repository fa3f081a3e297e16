// The files of the seed's cluster: a Node project whose tests really run.

export const RESOURCES = [
  "orders",
  "invoices",
  "refunds",
  "coupons",
  "customers",
  "addresses",
  "products",
  "stock",
  "shipments",
  "reviews",
  "payouts",
  "webhooks",
];

export const ported = (name: string, table = name) =>
  `import { from } from "./query.js";\n\nexport const byId = from("${table}").where("id");\n`;

export const testsOf = (name: string, more = "") => `import assert from "node:assert/strict";
import { test } from "node:test";
import * as ${name} from "../src/${name}.js";

test("finds one of the ${name}", () => {
  assert.equal(${name}.byId, "select * from ${name} where id = ?");
});
${more}`;

const EXPIRED = `
test("leaves out expired coupons", () => {
  assert.match(coupons.usable, /expires > now/);
});
`;

export const LOCKS = `
test("locks a shipment while it is packed", () => {
  assert.match(shipments.forPacking, /for update$/);
});
`;

const STYLE = `body { margin: 0; font: 34px sans-serif; color: #1e293b }
h1 { margin: 0; padding: 28px 56px; font-size: 52px; color: white }
table { width: 100%; border-collapse: collapse } td { padding: 22px 56px; border-bottom: 3px solid #e2e8f0 }
td:last-child { text-align: right; font-weight: bold }`;

export const adminPage = (title: string, colour: string, rows: string[][]) =>
  `<!doctype html><meta charset="utf-8"><style>${STYLE}</style>
<h1 style="background: ${colour}">${title}</h1>
<table>
${rows.map((cells) => `<tr><td>${cells.join("<td>")}`).join("\n")}
</table>
`;

const bySql = (name: string) => `export const byId = "select * from ${name} where id = ?";\n`;

export const API_FILES = {
  "lazy.toml": '[automation]\naccept_check = "npm test"\n',
  "package.json":
    '{ "name": "api", "private": true, "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/query.js":
    'export const from = (table) => ({\n  where: (column) => "select * from " + table + " where " + column + " = ?",\n});\n',
  ...Object.fromEntries(RESOURCES.map((name) => [`src/${name}.js`, bySql(name)])),
  "src/coupons.js": `${bySql("coupons")}export const usable = "select * from coupons where expires > now()";\n`,
  "src/shipments.js": `${bySql("shipments")}export const forPacking = byId + " for update";\n`,
  "test/coupons.test.js": testsOf("coupons", EXPIRED),
  "test/shipments.test.js": testsOf("shipments", LOCKS),
  "test/invoices.test.js": testsOf("invoices"),
  "test/payouts.test.js": testsOf("payouts"),
};
