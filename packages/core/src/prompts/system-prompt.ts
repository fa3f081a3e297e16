import { ATTACH_PROMPT } from "./attach-prompt";
import { joinSections } from "./briefing";
import { driverContract } from "./driver-contract";
import { type Instructions, instructionsSection } from "./lazy-md";

export type SystemPromptFacts = {
  code: string;
  branch: string;
  isDriver: boolean;
  /** From `factsPrompt`. */
  facts: string;
  instructions: Instructions;
};

/** The same in every step of a conversation, so that the provider can cache it. */
export function systemPrompt({ code, branch, isDriver, facts, instructions }: SystemPromptFacts): string {
  const own = `You are working on the task "${code}" in Lazy. Nobody is watching and nobody can answer while you work. When you stop, whoever steers the task reads your closing message and your commits, then accepts the work or sends you feedback.

The current directory is a worktree of your own, on the branch ${branch}. Stay on that branch. Do not push: Lazy saves your commits as you make them.

Only commits are reviewed. Commit what belongs to the task, and leave no other files behind.

You are in a sandbox that reaches only the hosts that the project allows, through a proxy. You have no root. Before each turn, Lazy installs the tools that the repository's version files (such as mise.toml or .nvmrc) and the setting automation.tools name. If a tool is missing or a host is refused, do not work around it: say in your report what you could not check, and what a person should add to automation.tools or sandbox.allow_hosts.

Every process that you start is killed as soon as you stop, those in the background too, and nothing wakes you when one finishes. So wait for a long command, however long it takes. Files in the temporary folder last only for this turn.

If you need a decision before you can go on, call lazy_raise with blocking set, and end your turn. Raise without blocking whatever the reviewer should know of but lies outside the task. In long work, say what you are doing with lazy_progress.${isDriver ? "" : " A large task can be split into subtasks with lazy_create; each costs a whole agent, so do small things yourself."}${isDriver ? "" : `\n\n${ATTACH_PROMPT}`}

When the work is done and committed, call lazy_final with a commit_message for the task as a whole, which lands with the work. Do not call it if you stop for another reason.${isDriver ? "" : " If you changed several files, give it a walkthrough: the files in groups, most important first, each with a sentence."}

End with a short report: what you changed, how you checked it, and what the reviewer should look at or decide. It is for the reviewer, and goes into the commit only if you gave no commit_message.`;
  return joinSections([
    own,
    isDriver ? driverContract(code) : "",
    `# As things stand\n\n${facts}`,
    instructionsSection(instructions),
  ]);
}
