import { nameSome } from "../text/name-some";
import type { PlanEdits } from "../turns/planning";
import { withFileNames } from "./attachments-prompt";
import { type Briefing, briefing, joinSections, type Words } from "./briefing";
import { notesBlock } from "./notes-prompt";

const NAMED_CHILDREN = 200;

const READ_ONLY =
  "A person wants to approve a plan before any work is done. For this turn the worktree is read-only: look at whatever you need, but do not begin the work, and do not call lazy_final.";

const OF_A_TASK =
  "Your closing message is the plan. Say what you would change and where, how you would check it, what could go wrong, and what you have assumed. Keep it short enough to read in two minutes.";

const OF_A_CLUSTER = `Your plan is your children, so do not go round your loop yet. Read the tree with lazy_list, and the code that the work touches. Then see to it that each piece that can be judged alone is one child in the backlog, with a prompt that gives the context, the bounds and how to check the result: use lazy_create without start, lazy_edit and lazy_close. In a prompt that is there already, keep all that it says. You cannot start any.

The person sees the children beside your closing message, and may edit, remove or add some. So do not list them again: say which you would run together and which must wait, what could go wrong, and what you have assumed.`;

export type PlanPromptFacts = {
  briefing: Briefing;
  /** The plan so far, if the conversation does not hold it. */
  plan: string | null;
  feedback: Words[];
  notes: Words[];
  isDriver: boolean;
  wasCutOff: boolean;
  /** An earlier turn ended with a plan. */
  isRevision: boolean;
  edits: PlanEdits;
};

export function planPrompt(facts: PlanPromptFacts): string {
  return joinSections([
    ...briefing(facts.briefing),
    facts.plan ? `## The plan so far\n\n${facts.plan}` : "",
    facts.wasCutOff ? "Your last turn was cut off before the plan was finished." : "",
    ...notesBlock(facts.notes),
    ...facts.feedback.map((words) => `## A correction from ${words.author}\n\n${withFileNames(words)}`),
    ...editsBlock(facts.edits),
    "## Plan first",
    READ_ONLY,
    facts.isDriver ? OF_A_CLUSTER : OF_A_TASK,
    facts.isRevision ? "Your plan is not approved yet. Give the whole of it again, as it stands now." : "",
  ]);
}

function editsBlock({ written, closed }: PlanEdits): string[] {
  const say = (words: string, codes: string[]) =>
    codes.length > 0 ? `${words}: ${nameSome(codes, codes.length, NAMED_CHILDREN)}.` : "";
  return [
    say("A person has added or edited these subtasks, and their text now stands", written),
    say(
      "A person has removed these from the plan, so their work is not wanted, whatever your prompt says",
      closed,
    ),
  ];
}

type Approval = { author: string; hasPlan: boolean; isDriver: boolean; edits: PlanEdits };

/** Tells the agent, once, that the work may begin. */
export function approvalPrompt({ author, hasPlan, isDriver, edits }: Approval): string {
  const task = hasPlan
    ? "Carry the plan out, and say in your report where you departed from it."
    : "Do the task.";
  return joinSections([
    `## ${author} ${hasPlan ? "has approved the plan" : "wants the work to begin without an approved plan"}`,
    `The worktree is no longer read-only, and all your tools work. ${isDriver ? "Read the tree again, and drive the children as they are now." : task}`,
    ...editsBlock(edits),
  ]).trimEnd();
}

export function approvedPlanBlock(plan: string | null): string {
  return plan ? `## The plan that was approved\n\n${plan}` : "";
}
