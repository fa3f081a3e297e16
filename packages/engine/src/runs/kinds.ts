import { CHECK_RUNS } from "../accept/check-runs";
import { PREVIEW_RUNS } from "../previews/preview-runs";
import { TRIAL_RUNS } from "../trials/trial-runs";
import type { AgentlessKind, AgentlessRules } from "./agentless";

/** The kinds of run beside the turn. */
export function rulesOf(kind: AgentlessKind): AgentlessRules {
  return { check: CHECK_RUNS, preview: PREVIEW_RUNS, trial: TRIAL_RUNS }[kind];
}
