import { FAULTS, type FaultName } from "./faults";
import { BUILT } from "./rig/programs";
import type { Plan } from "./run-chaos";

export const FULL: Omit<Plan, "scratch"> = {
  seed: 1,
  turns: 2000,
  faults: 200,
  kinds: Object.keys(FAULTS) as FaultName[],
  stories: [
    "cluster",
    "feedback",
    "pull",
    "mend",
    "crash",
    "stubborn",
    "checked-cluster",
    "stack",
    "feedback",
    "mend",
    "pull",
    "feedback",
  ],
  storiesAtOnce: 5,
  size: 6,
  leaseMs: 10_000,
  patienceMs: 600_000,
  minutes: Number.POSITIVE_INFINITY,
  programs: BUILT,
};

/** For `npm test`. */
export const SHORT: typeof FULL = {
  ...FULL,
  turns: 10,
  faults: 6,
  kinds: [
    "kill a worker",
    "freeze a web process",
    "crash PostgreSQL",
    "empty Redis",
    "repeat jobs",
    "lose the web's answers",
  ],
  stories: ["cluster", "feedback", "pull", "mend", "crash"],
  storiesAtOnce: 5,
  size: 1,
  leaseMs: 6000,
  patienceMs: 280_000,
};
