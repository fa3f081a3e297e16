import { nameSome } from "../text/name-some";
import { withFileNames } from "./attachments-prompt";
import { type Briefing, briefing, joinSections, type Words } from "./briefing";
import { notesBlock } from "./notes-prompt";

const NAMED_CHILDREN = 200;

const READ_ONLY =
  "A person wants to approve a plan before any work is done. For this turn the worktree is read-only: look at whatever you need, but do not begin the work, and do not call lazy_final.";

const OF_A_TASK =
  "Your closing message is the plan. Say what you would change and where, how you would check it, what could go wrong, and what you have assumed. Keep it short enough to read in two minutes.";

const OF_A_CLUSTER = `Your plan is your children, so do not go round your loop yet. Read the tree with lazy_list, and the code that the work touches. Then see to it that each piece that can be judged alone is one child in the backlog, with a prompt that gives the context, the bounds and how to check the result: use lazy_create without start, lazy_edit and lazy_close. Keep what a person wrote or changed, and do not make a child again that a person closed. You cannot start any.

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
};

export function planPrompt(facts: PlanPromptFacts): string {
  return joinSections([
    ...briefing(facts.briefing),
    facts.plan ? `## The plan so far\n\n${facts.plan}` : "",
    facts.wasCutOff ? "Your last turn was cut off before the plan was finished." : "",
    ...notesBlock(facts.notes),
    ...facts.feedback.map((words) => `## A correction from ${words.author}\n\n${withFileNames(words)}`),
    "## Plan first",
    READ_ONLY,
    facts.isDriver ? OF_A_CLUSTER : OF_A_TASK,
    facts.isRevision ? "Your plan is not approved yet. Give the whole of it again, as it stands now." : "",
  ]);
}

/** What people did to a plan's children before they approved it, by code. */
export type PlanEdits = { edited: string[]; closed: string[] };

/** Tells the agent, once, that the work may begin. */
export function approvalPrompt(author: string, isDriver: boolean, { edited, closed }: PlanEdits): string {
  return joinSections([
    `## ${author} has approved the plan`,
    `The worktree is no longer read-only, and all your tools work. ${isDriver ? "The plan is the children as they are now, so read the tree again and drive them." : "Carry the plan out."} Say in your report where you departed from it.`,
    edited.length > 0
      ? `A person has edited these subtasks, and their text now stands: ${nameSome(edited, edited.length, NAMED_CHILDREN)}.`
      : "",
    closed.length > 0
      ? `A person has removed these from the plan, so their work is not wanted, whatever your prompt says: ${nameSome(closed, closed.length, NAMED_CHILDREN)}.`
      : "",
  ]).trimEnd();
}

export function approvedPlanBlock(plan: string | null): string {
  return plan ? `## The plan that was approved\n\n${plan}` : "";
}
