import { type BranchingScript, lazyTool } from "./branching-script";

type Child = { code: string; goal: string; status: string; tags: string[]; flags?: string[] };
type Settled = {
  code: string;
  final: boolean;
  check: string;
  flags: string[];
  held_by: string[];
  report: string | null;
};
type RefusedTask = { code: string; reasons: { message: string }[] };
type Waited = { settled?: Settled[]; pending?: string[] };

/** A script cannot weigh a reason. It can only see whether the report speaks of what was flagged. */
const MENTIONS: Record<string, RegExp> = {
  tests_removed: /\b(removed|deleted) (the|a|one) test\b/i,
  tests_skipped: /\bskipped (the|a|one) test\b/i,
  check_changed: /\bchanged the (check|test script)\b/i,
  ci_changed: /\bchanged the (CI|workflow)\b/i,
};

const inWords = (flags: string[]) => flags.join(", ").replaceAll("_", " ");

/** Says what stands behind the flags, and asks the child if its report does not. */
function* accountForFlags({ code: task_id, flags, report }: Settled): BranchingScript {
  const serious = flags.filter((flag) => flag in MENTIONS);
  if (serious.length === 0) return "nothing serious is flagged.";
  const unexplained = serious.filter((flag) => !MENTIONS[flag]?.test(report ?? ""));
  if (unexplained.length === 0) return `its report accounts for the flag: ${inWords(serious)}.`;
  const { answer } = yield* lazyTool<{ answer?: string | null }>("ask", {
    task_id,
    question: `Lazy flagged this, and your report does not say why: ${inWords(unexplained)}. Why?`,
  });
  return `I asked about the flag (${inWords(unexplained)}). It says: ${answer ?? "nothing."}`;
}

function* defer(task_id: string, fault: string): BranchingScript<void> {
  yield* lazyTool("defer", {
    task_id,
    verdict: `Defer: ${fault}`,
    question: `${fault} A scripted driver cannot judge that. What should happen?`,
  });
}

type Judgement = { verdict: string } | "deferred" | "sent back";

/** Gives the verdict on a child that is fit to accept. Any other it defers, or sends back once. */
function* judge(child: Settled, wasSentBack: boolean): BranchingScript<Judgement> {
  const { code: task_id, final, check, held_by } = child;
  if (check === "failed" && !wasSentBack) {
    const verdict = "Send back: its check failed.";
    const feedback = "Lazy's check fails on your work. Mend the cause.";
    if (!(yield* lazyTool("unblock", { task_id, feedback, verdict })).error) return "sent back";
  }
  let fault = check === "failed" ? "Its check still fails, whatever its report says." : held_by[0];
  if (!final) fault ??= "It did not declare its work done.";
  if (fault) {
    yield* defer(task_id, fault);
    return "deferred";
  }
  const checked = check === "passed" ? "its check passed" : `its check is ${inWords([check])}`;
  return { verdict: `Accept: ${checked}, and ${yield* accountForFlags(child)}` };
}

function* acceptTogether(fit: Map<string, string>): BranchingScript<void> {
  const task_ids = [...fit.keys()];
  const verdicts = Object.fromEntries(fit);
  const { refused = [], error } = yield* lazyTool<{ refused?: RefusedTask[] }>("accept", {
    task_ids,
    verdicts,
  });
  for (const code of error ? task_ids : []) yield* defer(code, error?.message ?? "");
  for (const { code, reasons } of refused)
    yield* defer(code, reasons.map(({ message }) => message).join(" "));
}

function* runWave(cluster: string, open: Child[]): BranchingScript<void> {
  const waiting = open.filter(({ status }) => status === "backlog");
  if (waiting.length)
    yield* lazyTool(
      "sync",
      { task_id: cluster },
      "None of these needs another's work, so all can start, from the latest main.",
    );
  for (const { code } of waiting) yield* lazyTool("start", { task_id: code });

  const sentBack = new Set<string>();
  for (let pending = open.map(({ code }) => code); pending.length; ) {
    const waited = yield* lazyTool<Waited>("wait", { task_ids: pending });
    // A child that an earlier step was told of is not reported again.
    const unreported =
      waited.settled?.length || waited.pending?.length
        ? []
        : pending.map((code) => ({ code, final: false, check: "", flags: [], held_by: [], report: null }));
    pending = waited.pending ?? [];
    const fit = new Map<string, string>();
    for (const child of [...(waited.settled ?? []), ...unreported]) {
      const judged = yield* judge(child, sentBack.has(child.code));
      if (typeof judged === "object") fit.set(child.code, judged.verdict);
      if (judged !== "sent back") continue;
      sentBack.add(child.code);
      pending.push(child.code);
    }
    if (fit.size) yield* acceptTogether(fit);
  }
}

/** Follows the driver's contract as far as a script can. With a `subject`, it writes the commit's message. */
export function* driveSample(cluster: string, subject?: string): BranchingScript {
  const seen = new Set<string>();
  let children: Child[];
  for (;;) {
    const { tasks = [] } = yield* lazyTool<{ tasks?: Child[] }>(
      "list",
      { task_id: cluster },
      seen.size ? "" : "I'll read the tree first.",
    );
    children = tasks.toReversed();
    const open = children.filter(
      ({ code, status, tags }) =>
        !/complete|abandoned/.test(status) && !seen.has(code) && !tags.includes(`deferred-by-${cluster}`),
    );
    if (open.length === 0) break;
    for (const { code } of open) seen.add(code);
    yield* runWave(cluster, open);
  }
  const landed = children.filter(({ status }) => status === "complete");
  const deferred = children.filter(({ status }) => !/complete|abandoned/.test(status));
  const goals = landed.map(({ goal }) => `- ${goal}`).join("\n");
  yield* lazyTool("final", subject ? { commit_message: `${subject}\n\n${goals}` } : {});
  const line = ({ code, flags = [] }: Child) =>
    `- \`${code}\`${flags.length ? `, flagged: ${inWords(flags)}` : ""}`;
  const list = (title: string, some: Child[]) =>
    some.length ? `${title}\n\n${some.map(line).join("\n")}` : [];
  return [
    list("These are accepted into this branch:", landed),
    list("These are set aside for you:", deferred),
    "I am a **scripted** driver: I went by each child's check and flags, and read no code.",
  ]
    .flat()
    .join("\n\n");
}
