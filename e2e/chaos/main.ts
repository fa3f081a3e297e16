// `npm run chaos`. docs/chaos.md has the method.
import { parseArgs } from "node:util";
import { readyToRun } from "@lazy/infra/build/ready-to-run";
import { REDIS } from "@lazy/infra/programs/catalogue";
import { FULL } from "./plans";
import { describeOutcome, violationsIn } from "./report";
import { makeScratch, removeScratch } from "./rig/scratch";
import { type Plan, runChaos } from "./run-chaos";

const USAGE =
  "Usage: npm run chaos -- [--seed N] [--turns N] [--faults N] [--minutes N] | --prove [NAME…] | --full-disk";

function readArguments() {
  const [number, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const whole = (text: string | undefined, usual: number) => {
    if (text !== undefined && !/^\d{1,9}$/.test(text)) throw new Error(`${text} is not a whole number.`);
    return Number(text ?? usual);
  };
  try {
    const options = {
      seed: number,
      turns: number,
      faults: number,
      minutes: number,
      prove: flag,
      "full-disk": flag,
    };
    const { values, positionals: names } = parseArgs({ options, allowPositionals: true });
    if (names.length && !values.prove) throw new Error(`${names[0]} is not an option.`);
    const size = {
      seed: whole(values.seed, FULL.seed),
      turns: whole(values.turns, FULL.turns),
      faults: whole(values.faults, FULL.faults),
      minutes: whole(values.minutes, FULL.minutes),
    };
    return { size, names, prove: values.prove, fullDisk: values["full-disk"] };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

async function chaos(size: Partial<Plan>): Promise<boolean> {
  const scratch = makeScratch();
  console.error(`The processes log to ${scratch}/log. That folder is kept if a check fails.`);
  const onProgress = (turns: number, faults: number) => {
    if (faults % 10 === 0) console.error(`${turns} turns, ${faults} faults…`);
  };
  const plan = { ...FULL, ...size, scratch, onProgress };
  const outcome = await runChaos(plan);
  console.log(describeOutcome(outcome));
  if (violationsIn(outcome.findings).length) return false;
  removeScratch(scratch);
  const turns = outcome.evidence.tasks.flatMap((task) => task.turns).length;
  const isWhole = turns >= plan.turns && outcome.struck.length >= plan.faults;
  if (!isWhole) console.log(`FAIL  The time ran out before ${plan.turns} turns and ${plan.faults} faults`);
  return isWhole;
}

const { size, names, prove, fullDisk } = readArguments();
await readyToRun(REDIS);
let passed: boolean;
if (prove) passed = await (await import("./proof/prove")).prove(names);
else if (fullDisk) passed = await (await import("./full-disk")).fullDisk();
else passed = await chaos(size);
process.exit(passed ? 0 : 1);
