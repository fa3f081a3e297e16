import { catchUpPrompt } from "@lazy/core/prompts/catch-up-prompt";
import { looseFilesPrompt } from "@lazy/core/prompts/loose-files-prompt";
import { notesPrompt } from "@lazy/core/prompts/notes-prompt";
import type { StepName } from "@lazy/core/runner/protocol";
import { plural } from "@lazy/core/text/plural";
import type { Turn } from "@lazy/db/client";
import type { Held } from "../runs/lease";
import { branchOf } from "../tasks/branch-of";
import type { Change } from "../transact";
import { addNotice } from "./transcript";
import { type OpeningFacts, type Written, writeOpening } from "./write-opening";

/** Gathers the facts for the step that was decided on, and has core write its prompt. */
export async function writeStep(
  change: Change,
  held: Held,
  turn: Turn,
  name: StepName,
  facts: OpeningFacts,
): Promise<Written> {
  const { task } = held;
  const closing = async (notice: string, prompt: string, carried = {}): Promise<Written> => {
    await addNotice(change, turn, notice);
    return { prompt, carried, fresh: false };
  };
  switch (name) {
    case "work":
    case "ask": {
      const written = await writeOpening(change, held, turn, facts);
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
        notesPrompt(facts.notes),
        {
          notes: facts.notes.map(({ id }) => id),
        },
      );
    case "catch_up":
      return closing(
        "The agent's commits conflict with work that was accepted into its branch. Lazy asks it to merge the two.",
        catchUpPrompt(branchOf(task).floor),
      );
    case "loose_files":
      return closing(
        "Some files are not committed. Lazy asks the agent to commit or discard them.",
        looseFilesPrompt({ paths: task.loosePaths, count: task.looseCount }),
      );
  }
}
