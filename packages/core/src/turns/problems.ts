import { tellsOfFullDisk } from "../errors";
import type { FailureCause } from "../runner/protocol";
import type { SpendCause } from "./budgets";

// The messages of turns that did not complete.

const REMEDIES: Record<Exclude<FailureCause, SpendCause>, string> = {
  bad_key: "The model provider refused the key. Enter a working key in its place",
  no_credit: "The model key has no credit left. Add credit, or enter another key in its place",
  no_own_key: "The connector has no key for this agent. Start it with one",
  key_withdrawn: "The turn spent the key of someone who can no longer work here. See that another key is set",
  unknown_model: "The provider does not know this task's model. Choose another model",
  model_unreachable: "No model answered. Check the key's endpoint",
  network: "The network kept the agent from its model. Have that put right",
  missing_program:
    "The agent's program was not found in the sandbox. Correct its command in the project's settings, or install it",
  no_sandbox: "The runner could not launch a sandbox. Ask the operator to repair it",
  disk_limit:
    "The turn was stopped because its sandbox wrote too much to the disk. Its work is kept, and its agent can delete what it does not need. If it needs all that, ask the operator for more room",
  environment:
    "The project's environment could not be set up. Correct [automation] or sandbox.image in its settings",
  unsupported_repository: "This repository uses something that Lazy cannot carry safely. Remove it",
};

export const UNFINISHED_MERGE =
  "The agent did not commit the merge, so the branch is as it was. Sync again, or tell it how to resolve the conflict.";

export function haltProblem(limit: string, detail: string, goesOn: boolean): string {
  const next = goesOn
    ? "Its work so far is kept"
    : "Raise the limit in the project's settings, then try again";
  return `The turn was halted at ${limit}. ${next}.\n\n${detail}`;
}

export function failureProblem(cause: keyof typeof REMEDIES, detail: string): string {
  return `${REMEDIES[cause]}, then resume the task.\n\n${detail}`.trim();
}

export function crashProblem(detail: string): string {
  const cause = tellsOfFullDisk(detail) ? " A disk is full: ask the operator to free some space." : "";
  return `The turn was cut off. What it had saved is kept.${cause}\n\n${detail}`.trim();
}
