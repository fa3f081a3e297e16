// `npm run seed`: a busy morning's data, for whoever works on the pages.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seedBusyMorning } from "./busy-morning";

const { LAZY_URL: url = "http://localhost:3000", LAZY_TOKEN: token } = process.env;
const [team = "acme"] = process.argv.slice(2);
if (!token) {
  console.error(
    "Start Lazy with LAZY_SLOTS=8 npm run dev, and set LAZY_TOKEN to an API token of its operator.",
  );
  process.exit(2);
}
console.log(`Filling the new team ${team}. This takes a minute or two.`);
await seedBusyMorning({ url, token }, team, mkdtempSync(join(tmpdir(), "lazy-seed-")));
console.log(`Open ${url}/inbox. The stand-ins for the model and for GitHub serve until you press Ctrl-C.`);
