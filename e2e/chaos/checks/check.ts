import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger } from "../ledger";
import type { Rig } from "../rig/rig";
import type { Projects } from "../stories/projects";
import { acceptsLandOnce } from "./accepts";
import { budgetsHold } from "./budgets";
import { onlyCheckedWorkLands } from "./checked-work";
import { gatherEvidence } from "./evidence";
import { findLeftovers } from "./leftovers";
import { commitsAreKept, webhooksAreKept, wordsArrive } from "./nothing-lost";
import { allFinish, noLongSilence, oneLiveTurn } from "./turns";

export type Findings = Awaited<ReturnType<typeof check>>["findings"];

export type Invariant = keyof Findings;

/** Gives Lazy time to tidy up, and then checks every invariant. */
export async function check(rig: Rig, projects: Projects, ledger: Ledger, patienceMs: number) {
  let leftovers = await findLeftovers(rig);
  for (
    const deadline = Date.now() + (ledger.stuck.length ? 0 : patienceMs);
    leftovers.length && Date.now() < deadline;
  ) {
    await sleep(500);
    leftovers = await findLeftovers(rig);
  }
  const evidence = await gatherEvidence(rig, projects, ledger);
  const findings = {
    "No feedback, note or comment is lost": await wordsArrive(evidence),
    "No webhook is lost": webhooksAreKept(evidence),
    "No saved commit is lost": await commitsAreKept(evidence),
    "A task has one live turn at most": oneLiveTurn(evidence),
    "Each accept lands once": await acceptsLandOnce(evidence),
    "Only what passed the check lands": await onlyCheckedWorkLands(evidence),
    "No budget is exceeded": budgetsHold(evidence),
    "Every task and cluster finishes": allFinish(evidence),
    "No run lacks a runner for two leases": noLongSilence(evidence),
    "No process, worktree or job is left": { checked: evidence.tasks.length, violations: leftovers },
    "No process ends by itself": {
      checked: rig.webs.length + rig.workers.length + 1,
      violations: rig.deaths,
    },
  };
  return { evidence, findings };
}
