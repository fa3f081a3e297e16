import type { FailureCause } from "../runner/protocol";

// What a turn says when it did not complete.

const REMEDIES: Record<FailureCause, string> = {
  bad_key: "The model provider refused the team's key. Enter a working key in the team's settings",
  no_credit: "The team's key has no credit left. Add credit, or enter another key in the team's settings",
  unknown_model: "The provider does not know this task's model. Choose another model",
  model_unreachable:
    "The model provider could not be reached. Check the key's endpoint in the team's settings",
  missing_program:
    "The agent's program was not found in the sandbox. Correct its command in the project's settings, or install it",
  no_sandbox: "The runner could not launch a sandbox. Ask the operator to repair it",
  environment:
    "The project's environment could not be set up. Correct [automation] or sandbox.image in its settings",
  unsupported_repository: "This repository uses something that Lazy cannot carry safely. Remove it",
};

export const UNFINISHED_MERGE =
  "The agent did not commit the merge, so the branch is as it was. Sync again, or tell it how to resolve the conflict.";

export function failureProblem(cause: FailureCause, detail: string): string {
  return `${REMEDIES[cause]}, then resume the task.\n\n${detail}`.trim();
}

export function crashProblem(detail: string): string {
  return `The turn was cut off. What it had saved is kept.\n\n${detail}`.trim();
}
