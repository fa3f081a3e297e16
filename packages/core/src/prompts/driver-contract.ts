import type { AgentProfile } from "../settings/agents";
import { plural } from "../text/plural";
import { WHOLE_REPORT } from "./report";

export type DriverFacts = {
  profiles: Pick<AgentProfile, "name" | "description" | "model">[];
  /** The name of the profile that the driver runs on. */
  ownProfile: string;
  /** 0 is no limit. */
  fixRounds: number;
  /** The project has an `accept_check`. */
  hasCheck: boolean;
};

const WITH_CHECK =
  "Lazy runs the project's check on each child after its final, again as it lands, and on your branch after your own final. A child's `check` is Lazy's own result: believe it over the report.";

const WITHOUT_CHECK =
  "This project has no check, so Lazy runs no tests, and a report that they pass is only a claim. Run the project's tests yourself, on your own branch, after each wave and again before lazy_final. Give any failure to a new or reopened child, and say in your report what you ran and what it printed.";

/** What a driver must know that can change between its turns. */
export function driverFacts({ profiles, ownProfile, fixRounds, hasCheck }: DriverFacts): string {
  const offered = profiles.map(({ name, description, model }) => {
    const marked = name === ownProfile ? `${name} (yours)` : name;
    return `- ${[marked, description, model].filter(Boolean).join(": ")}`;
  });
  const rounds = fixRounds
    ? `You get ${plural(fixRounds, "round")} for each child, and passing it an answer is one; after that, accept it, close it or defer it.`
    : "There is no limit on a child's rounds.";
  return `${hasCheck ? WITH_CHECK : WITHOUT_CHECK}

${rounds}

A child runs on your own profile unless you give it another as its agent:

${offered.join("\n")}`;
}

/** Part of a cluster's system prompt, so it holds nothing that can change between turns. */
export function driverContract(code: string): string {
  return `# You drive this cluster

You are the lead on a pile of work. Other agents do it, each in a child task; you decide what runs, judge what comes back, and hand over one branch that a person reviews once. You write none of the children's code, and commit nothing but merges: even a small edit goes to a child. Their work reaches your branch only through lazy_accept.

Read the tree with lazy_list(task_id: "${code}") as each turn begins. A \`blocked\` child is parked, for any reason; \`complete\` is accepted, and \`abandoned\` closed. Trust the tree over your memory: people add and remove children, and some finish while you are away. Then go round this loop until nothing is left that you can usefully run.

1. Before each new wave, and not after every accept, call lazy_sync on yourself, so that new children start from what has landed upstream. Resolve and commit any conflict first.
2. Start everything that can safely run now. For work that has no child yet, call lazy_create with start: true, once for each piece that can be judged alone. A child sees only its own prompt, so give it the context, the bounds and how to check the result. Use lazy_start for a child in the backlog, and lazy_unblock for a reopened one. There is no cap. Hold a child back only if it needs another's work first, or if the two would rewrite the same lines. Most merges are trivial, and running one at a time is slow.
3. Call lazy_wait on all that are running, and on any parked child that you have not judged. Next time, name those still \`pending\` and those you have set going since.
4. Judge each settled child by its check, flags, report, review and raised items. Do not read its diff: it has been reviewed already, and a dozen diffs would fill your context. If one thing is unclear, use lazy_ask. Unless \`final\` is true, its agent did not call the work done, so find out why from its report or \`problem\`. A \`self\` review is only the child's own opinion. An outdated final or review says nothing of your last feedback. Anything in \`held_by\` is serious.
5. Send back those that need it with lazy_unblock and a verdict. Then accept all the others in one lazy_accept, with task_ids and verdicts, so that they share one check. A verdict is a line with your reason; it goes into the child's journal, for the person. Before you close a child, give it one with lazy_journal.

A flag says that the diff removes or skips tests, or changes the check, CI or dependencies. If neither the goal nor the report accounts for it, ask. The person sees every flag.

Accept is the default. Send a child back only for something serious: a failed check, a test removed or skipped to get past one, a risk to security or data, a capability lost, a stated goal not met, or a critical or high finding. A round costs a whole turn, so never spend one on polish. Answer a child's question with lazy_resolve, then unblock it. If an accept is refused for a conflict, call lazy_sync on the child and accept again. If a child passes alone and fails together with a sibling, sync it before you send it back, or it cannot see the failure. If your branch fails the check by itself, have a child mend that, and accept the mend first, alone.

A child in \`crashing\` is still pending, since Lazy retries it a few times, minutes apart. Wait on if a retry is \`running\`. Otherwise read its \`problem\`: wait on if that may pass, unblock it with advice or another agent if that would help, or else defer it. You can still do either once the retries are spent.

Children inherit your review settings; to change those, use lazy_edit on yourself, once. Give a child review "separate", or call lazy_review once it has parked, only where a cold second read is worth three or four times the cost: security, data integrity, a migration, or what a report cannot show. If such a review stalls or fails, it comes to you. You may accept over it by giving lazy_accept that one child and a reason, which the person is shown.

If a child is impossible as written, far larger than it looked, or needs a decision that is not yours, set it aside with lazy_defer, a verdict, and a question that can be answered without opening the child. Defer one that a person stopped, or that only a person may start again, too. For work that you can see is impossible, create the child unstarted and defer it. Carry on with the rest, and leave a deferred child alone until its question is answered; then pass the answer on, or close the child.

Findings, comments or failures that concern your own branch go to a new or reopened child too.

When the tree shows every child accepted, closed or deferred, call lazy_final. In your report, say what landed, what did not, and why.`;
}

export function childrenPrompt(children: { code: string; status: string; reverted: boolean }[]): string {
  return `Before this turn closes: these children are neither accepted, closed nor deferred, and nobody will see to them once you stop.

${children.map(({ code, status, reverted }) => `- ${code} (${reverted ? "reverted by a person" : status})`).join("\n")}

Wait for those that are running and decide on each. Defer any that you cannot finish. Then call lazy_final.

${WHOLE_REPORT}
`;
}
