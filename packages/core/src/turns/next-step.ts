import type { FailureCause, Outcome, StepName } from "../runner/protocol";
import type { Ending } from "../tasks/views";

export type TurnFacts = {
  /** The step that just ended; null for the runner's preparation. */
  step: { name: StepName; fresh_conversation: boolean } | null;
  outcome: Outcome;
  stopRequested: boolean;
  declaredFinal: boolean;
  hasLooseFiles: boolean;
};

export type TurnEnd = { ending: Ending; problem: string | null };

export type Decision =
  { kind: "step"; name: StepName; freshConversation: boolean } | ({ kind: "close" } & TurnEnd);

/** The agent came to an end by itself. */
export function isCompleted(ending: Ending): boolean {
  return ending === "final" || ending === "undeclared";
}

const REMEDIES: Record<FailureCause, string> = {
  bad_key: "The model provider refused the team's key. Enter a working key in the team's settings",
  no_credit: "The team's key has no credit left. Add credit, or enter another key in the team's settings",
  unknown_model: "The provider does not know this task's model. Choose another model",
  model_unreachable:
    "The model provider could not be reached. Check the key's endpoint in the team's settings",
  missing_program:
    "The agent's program was not found in the sandbox. Correct its command in lazy.toml, or install it",
  no_sandbox: "The runner could not launch a sandbox. Ask the operator to repair it",
  environment: "The project's environment could not be set up. Correct [automation] in its settings",
  unsupported_repository: "This repository uses something that Lazy cannot carry safely. Remove it",
};

const close = (ending: Ending, problem: string | null = null): Decision => ({
  kind: "close",
  ending,
  problem,
});

/** What follows a step. A stop outranks everything else that may have happened to it. */
export function decideNextStep(facts: TurnFacts): Decision {
  const { step, outcome } = facts;
  if (facts.stopRequested) return close("stopped");
  switch (outcome.kind) {
    case "failed":
      return close(
        "failed",
        `${REMEDIES[outcome.cause]}, then unblock the task.\n\n${outcome.detail}`.trim(),
      );
    case "handed_back":
      return close("crashed", crashProblem("The worker that ran this turn was shut down."));
    case "usage_limit":
    case "crashed":
      return close("crashed", crashProblem(outcome.detail));
    case "stopped":
      return close("crashed", crashProblem("The runner stopped the agent."));
    case "conversation_lost":
      if (step?.name !== "work" || step.fresh_conversation) {
        return close("crashed", crashProblem("The agent could not open its conversation."));
      }
      return { kind: "step", name: "work", freshConversation: true };
    case "completed":
      if (!step) return { kind: "step", name: "work", freshConversation: false };
      if (step.name === "work" && facts.hasLooseFiles) {
        return { kind: "step", name: "loose_files", freshConversation: false };
      }
      return close(facts.declaredFinal ? "final" : "undeclared");
  }
}

function crashProblem(detail: string): string {
  return `The turn was cut off. What it had saved is kept; unblock the task to continue.\n\n${detail}`.trim();
}

const MAX_ATTEMPTS = 3;

/** A run whose agent never began is offered again, since nothing can happen twice. */
export function afterLapsedLease(run: {
  attempt: number;
  agentBegan: boolean;
  stopRequested: boolean;
}): TurnEnd | "requeue" {
  if (run.stopRequested) return { ending: "stopped", problem: null };
  if (!run.agentBegan && run.attempt < MAX_ATTEMPTS) return "requeue";
  return { ending: "crashed", problem: crashProblem("Its runner stopped answering.") };
}
