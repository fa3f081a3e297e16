import { isCluster } from "@lazy/core/clusters/children";
import { catchUpPrompt } from "@lazy/core/prompts/catch-up-prompt";
import { checkPrompt } from "@lazy/core/prompts/check-prompt";
import { childrenPrompt } from "@lazy/core/prompts/driver-contract";
import { looseFilesPrompt } from "@lazy/core/prompts/loose-files-prompt";
import { markersPrompt } from "@lazy/core/prompts/markers-prompt";
import { notesPrompt } from "@lazy/core/prompts/notes-prompt";
import { protectedPrompt } from "@lazy/core/prompts/protected-prompt";
import { revisePrompt, selfReviewPrompt } from "@lazy/core/prompts/review-prompts";
import { secretPrompt } from "@lazy/core/prompts/secret-prompt";
import { FINISH_MERGE_PROMPT } from "@lazy/core/prompts/sync-prompt";
import { plural } from "@lazy/core/text/plural";
import type { StepName } from "@lazy/core/turns/steps";
import { branchOf } from "../../branches/branch-of";
import { looseWorkOf } from "../../branches/loose-work";
import type { Change } from "../../kernel/change";
import type { Input } from "../../lifecycle/inputs";
import { closeSelfReview, openReview } from "../../lifecycle/reviews";
import { addNotice } from "../../lifecycle/transcript";
import type { TurnRun } from "../lease";
import { tellAttachments } from "../tell-attachments";
import type { GitFacts, StepFacts } from "./step-facts";
import { type OpeningFacts, type Written, writeOpening } from "./write-opening";
import { writeReview } from "./write-review";

/** Gathers the facts for the step that was decided on, and has core write its prompt. */
export async function writeStep(
  change: Change,
  held: TurnRun,
  name: StepName,
  facts: OpeningFacts & StepFacts & GitFacts,
): Promise<Written> {
  const { task, turn } = held;
  const closing = async (notice: string, prompt: string, inputs: Input[] = []): Promise<Written> => {
    await addNotice(change, turn, notice);
    return {
      inputs,
      fresh: false,
      ...(await tellAttachments(change, held, { prompt, inputs, retells: false })),
    };
  };
  switch (name) {
    case "work":
    case "plan":
    case "ask":
    case "sync":
    case "review": {
      const opening = await (name === "review"
        ? writeReview(change, task, turn)
        : writeOpening(change, held, facts));
      const written = await withAttachments(change, held, opening, facts.unread);
      if (!turn.prompt || facts.conversationLost)
        await change.tx.turn.update({
          where: { id: turn.id },
          data: { prompt: written.prompt },
          select: { id: true },
        });
      return written;
    }
    case "notes":
      return closing(
        `Lazy hands the agent ${plural(facts.notes.length, "new note")}.`,
        notesPrompt(facts.notes, turn.kind === "plan"),
        facts.notes,
      );
    case "catch_up":
      return closing(
        "The agent's commits conflict with work that was accepted into its branch. Lazy asks it to merge the two.",
        catchUpPrompt(branchOf(task).floor),
      );
    case "children":
      return closing(
        "Some children are still running or undecided. Lazy asks the driver to see to them.",
        childrenPrompt(facts.children),
      );
    case "self_review":
      await openReview(change, task, turn.sequence, "self");
      return closing(
        "The agent reviews its own work.",
        selfReviewPrompt({ base: branchOf(task).base, isDriver: isCluster(task) }),
      );
    case "revise":
      return closing(
        "The agent revises its work once.",
        revisePrompt({ findings: facts.findings, isDriver: isCluster(task) }),
      );
    case "protected":
      return closing(
        "Protected files were changed. Lazy asks the agent to revert or justify that.",
        protectedPrompt(facts.unexplained, branchOf(task).base, branchOf(task).adoptedTip),
      );
    case "secret":
      return closing(
        "The agent has committed a secret of the project. Lazy asks it to take that out.",
        secretPrompt(facts.leaks, branchOf(task).floor),
      );
    case "conflict_markers":
      return closing(
        "Conflict markers were committed. Lazy asks the agent to finish resolving the conflict.",
        markersPrompt(facts.markers),
      );
    case "check":
      if (!facts.failedCheck) throw new Error("No check has failed");
      // The fix comes after the self-review, which must not seem to have covered it.
      await closeSelfReview(change, task, turn.sequence);
      return closing(
        "Lazy hands the agent the check's failure.",
        checkPrompt(facts.failedCheck, isCluster(task)),
      );
    case "loose_files":
      if (facts.isMerging)
        return closing("The merge is not committed. Lazy asks the agent to finish it.", FINISH_MERGE_PROMPT);
      return closing(
        "Some files are not committed. Lazy asks the agent to commit or discard them.",
        looseFilesPrompt(looseWorkOf(task)),
      );
  }
}

/** Files that were added to the task itself go with the author's next opening, as an edit of its prompt does. */
async function withAttachments(
  change: Change,
  held: TurnRun,
  opening: Written,
  unread: Input[],
): Promise<Written> {
  const { kind, harness } = held.turn;
  const added = kind === "review" ? [] : unread.filter((input) => input.kind === "attachment");
  const inputs = [...opening.inputs, ...added];
  const retells = opening.fresh || harness === "command";
  return { ...opening, inputs, ...(await tellAttachments(change, held, { ...opening, inputs, retells })) };
}
