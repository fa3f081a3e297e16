import { verdictInput } from "@lazy/core/review/verdict";
import { askForFile, attachInput } from "@lazy/engine/features/files/attach-file";
import { raiseItem, raiseItemInput } from "@lazy/engine/features/notes/raise-item";
import { replyInput, replyToComment } from "@lazy/engine/features/pulls/agent-tools";
import { giveVerdict } from "@lazy/engine/features/review/give-verdict";
import { declareFinal, declareFinalInput } from "@lazy/engine/features/tasks/declare-final";
import { reportProgress, reportProgressInput } from "@lazy/engine/features/tasks/report-progress";
import { once, type Receipt } from "@lazy/engine/kernel/access/act";
import { requireCaller, type TurnCaller } from "@lazy/engine/kernel/access/caller";
import type { Engine } from "@lazy/engine/kernel/engine";
import type { z } from "zod";
import { type Audience, type Json, type Tool, tool } from "./tool";

function own<Schema extends z.ZodObject, Done extends Receipt>(
  name: string,
  schema: Schema,
  operation: (engine: Engine, caller: TurnCaller, input: z.output<Schema>) => Promise<Done>,
  answer: (receipt: Done, input: z.output<Schema>, caller: TurnCaller) => Json,
  description: string,
  offeredTo: Audience[] = ["agent"],
): Tool {
  return tool(
    name,
    offeredTo,
    schema,
    async ({ engine, caller }, input) => {
      const agent = requireCaller(caller, "turn");
      const { receipt } = await once(engine, caller, () => operation(engine, agent, input));
      return answer(receipt, input, agent);
    },
    description,
  );
}

const GAPS_ADVICE =
  "Any unmatched_paths name no committed change, and any other_changes are in no group of your walkthrough. To correct that, call lazy_final again. ";

export const OWN_TASK_TOOLS: Tool[] = [
  own(
    "lazy_final",
    declareFinalInput,
    declareFinal,
    ({ task_id: _, ...gaps }) => ({
      declared: true,
      ...gaps,
      next: `${Object.keys(gaps).length ? GAPS_ADVICE : ""}Make sure that everything is committed, then end with your report.`,
    }),
    "Declare that the task's work is done and committed, so that it can be reviewed, with a walkthrough if it changes several files. This does not end your turn: finish with your report.",
  ),
  own(
    "lazy_raise",
    raiseItemInput,
    raiseItem,
    ({ id }, { blocking }, { turn }) => ({
      id,
      next: blocking
        ? `Do what does not depend on it, ${turn.kind === "work" ? "commit, " : ""}and end your turn. The answer comes with a later one.`
        : "Go on with your work.",
    }),
    "Put a question or a finding before whoever steers the task. A blocking one keeps the task from being accepted until it is resolved.",
    ["agent", "planner", "reviewer"],
  ),
  own(
    "lazy_attach",
    attachInput,
    askForFile,
    ({ task_id: _, ...file }) => ({ attached: true, ...file }),
    "Show the reviewer a screenshot, a recording (WebM or MP4), a log or any other file. It is tied to the work as it is now, and later changes mark it as outdated. Attaching the same file name again replaces it.",
    ["agent", "reviewer"],
  ),
  own(
    "lazy_review_verdict",
    verdictInput,
    giveVerdict,
    (_, __, { step }) => ({
      recorded: true,
      next: step === "revise" ? "End with your whole report." : "End with a short summary.",
    }),
    "Only when Lazy asks you for a review: give its verdict, with every finding. A later call replaces an earlier one.",
    ["reviewer"],
  ),
  own(
    "lazy_reply",
    replyInput,
    replyToComment,
    () => ({ kept: true, next: "It is posted in the comment's thread when your turn has ended." }),
    "Answer a comment on the pull request that a note passed on. One that you do not answer gets your report.",
  ),
  own(
    "lazy_progress",
    reportProgressInput,
    reportProgress,
    () => ({ shown: true }),
    "Say in one line what you are doing now. It shows beside the task while your turn runs.",
    ["agent", "planner"],
  ),
];
