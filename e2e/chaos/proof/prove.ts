import { FULL } from "../plans";
import { violationsIn } from "../report";
import { makeScratch, removeScratch } from "../rig/scratch";
import { type Plan, runChaos } from "../run-chaos";
import { BREAKAGES } from "./breakages";
import { buildBroken, type Edit } from "./build-broken";

const SMALL = { turns: 0, faults: 0, size: 2, leaseMs: 6000, patienceMs: 60_000 };

async function findingsWith(edits: Edit[], plan: Partial<Plan>) {
  const [programs, scratch] = [await buildBroken(edits), makeScratch()];
  const running = runChaos({ ...FULL, ...SMALL, ...plan, programs, scratch });
  return (await running.finally(() => removeScratch(scratch))).findings;
}

/** Passes if the checker names each breakage's invariant, and finds nothing in the same bundle unbroken. */
export async function prove(names: string[]): Promise<boolean> {
  const all = ["unbroken", ...Object.keys(BREAKAGES)];
  if (names.some((name) => !all.includes(name))) {
    console.error(`Choose from ${all.join(", ")}.`);
    return false;
  }
  let isProved = true;
  for (const name of names.length ? names : all) {
    const breakage = BREAKAGES[name];
    const unbroken = { stories: [...new Set(FULL.stories)], patienceMs: FULL.patienceMs };
    const findings = await findingsWith(breakage?.edits ?? [], breakage?.plan ?? unbroken);
    const isRight = breakage
      ? findings[breakage.breaks].violations.length > 0
      : !violationsIn(findings).length;
    isProved &&= isRight;
    console.log(`${name}: ${isRight ? (breakage ? "caught" : "clean") : "WRONG"}`);
    for (const [invariant, { violations }] of Object.entries(findings))
      if (violations.length) console.log(`  ${invariant} (${violations.length}): ${violations[0]}`);
  }
  return isProved;
}
