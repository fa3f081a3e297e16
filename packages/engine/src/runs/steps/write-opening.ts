import { isCluster } from "@lazy/core/clusters/children";
import type { CheckView } from "@lazy/core/evidence/checks";
import { askPrompt } from "@lazy/core/prompts/ask-prompt";
import type { Briefing, Earlier } from "@lazy/core/prompts/briefing";
import { planPrompt } from "@lazy/core/prompts/plan-prompts";
import { syncPrompt } from "@lazy/core/prompts/sync-prompt";
import { workPrompt } from "@lazy/core/prompts/work-prompt";
import type { Finding } from "@lazy/core/review/verdict";
import type { PromptAttachments } from "@lazy/core/runner/attachments";
import type { InputKind } from "@lazy/core/turns/inputs";
import { isNote } from "@lazy/core/turns/inputs";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Turn } from "@lazy/db/client";
import { syncingOf } from "../../branches/syncing";
import { taskRef } from "../../branches/task-refs";
import type { Change } from "../../kernel/change";
import { sha256 } from "../../kernel/secrets";
import type { Input } from "../../lifecycle/inputs";
import { UNREAD } from "../../lifecycle/inputs";
import { approvedPlan, latestPlan, planEdits } from "../../lifecycle/planning";
import { addNotice } from "../../lifecycle/transcript";
import type { TurnRun } from "../lease";

export type Written = {
  prompt: string;
  /** What the prompt hands over. */
  inputs: Input[];
  /** A digest of the goal and prompt that the conversation knows after it. */
  briefing?: string;
  fresh: boolean;
  attachments?: PromptAttachments;
};

export type OpeningFacts = {
  conversationLost: boolean;
  changedFacts: string | null;
  commitSubjects: string[];
  recentSubjects: string[];
  failedCheck: CheckView | null;
  unread: Input[];
  questions: { title: string; isOwn: boolean }[];
  /** Those of `unread` that are notes, and due in this step. */
  notes: Input[];
};

/** The prompt that opens a turn, or takes it up again on another runner. */
export async function writeOpening(
  change: Change,
  { task, run, turn }: TurnRun,
  facts: OpeningFacts,
): Promise<Written> {
  const { tx } = change;
  const { goal, prompt } = task;
  const { recentSubjects, changedFacts } = facts;
  const digest = sha256(JSON.stringify([goal, prompt]));
  const fresh = facts.conversationLost || task.briefedHarness !== turn.harness;
  if (fresh && task.briefedHarness) {
    const why =
      task.briefedHarness === turn.harness
        ? "cannot be continued"
        : `belongs to another harness, ${task.briefedHarness}`;
    await addNotice(
      change,
      turn,
      `The earlier conversation ${why}. A new one begins, with a summary of the work so far.`,
    );
    await tx.task.update({ where: { id: task.id }, data: { briefedHarness: null }, select: { id: true } });
  }
  // A program remembers nothing from one step to the next.
  const unchanged = turn.harness === "command" ? "none" : "continued";
  const briefing: Briefing = fresh
    ? {
        goal,
        prompt,
        changedFacts,
        conversation: "new",
        recentSubjects,
        earlier: await recall(change, turn, facts.commitSubjects),
      }
    : {
        goal,
        prompt,
        changedFacts,
        conversation: task.briefedDigest === digest ? unchanged : "continued_after_edit",
      };

  const ofKind = (kind: InputKind) => facts.unread.filter((input) => input.kind === kind);

  if (turn.kind === "ask") {
    const question = { author: turn.startedBy, text: turn.words ?? "" };
    return {
      fresh,
      prompt: askPrompt({ briefing, question }),
      inputs: ofKind("question").filter(({ fromTurn }) => fromTurn === turn.sequence),
      briefing: digest,
    };
  }
  if (turn.kind === "sync") {
    const conflict = syncingOf(task);
    return { fresh, prompt: syncPrompt({ briefing, conflict }), inputs: [], briefing: digest };
  }

  const feedback = ofKind("feedback");
  const reviews = turn.cause === "resume" ? [] : ofKind("findings");
  const rescues = ofKind("rescue").filter(({ rescueCommit }) =>
    run.rescuesGiven.includes(rescueCommit ?? ""),
  );
  const previous =
    turn.sequence === 1
      ? null
      : await tx.turn.findFirst({
          where: {
            taskId: task.id,
            kind: { in: WORK_OR_PLAN },
            sequence: { lt: turn.sequence },
            prompt: { not: "" },
          },
          select: { ending: true },
          orderBy: { sequence: "desc" },
        });
  const followsHalt = turn.cause === "resume" && turn.actor === "system";
  const isTakenUp = (turn.prompt !== "" && !facts.conversationLost) || followsHalt;
  const plan =
    turn.sequence === 1 ? null : await (turn.kind === "plan" ? latestPlan : approvedPlan)(tx, task.id);
  const shared = {
    briefing,
    plan: ["new", "none"].includes(briefing.conversation) ? plan : null,
    feedback: feedback.map((input) => ({ ...input, text: input.turn?.words ?? "" })),
    notes: facts.notes,
    isDriver: isCluster(task),
    // The runner tells a suspended agent what happened, with the answers that it waited for.
    wasCutOff:
      !run.suspendedCalls && (isTakenUp || previous?.ending === "crashed" || previous?.ending === "stopped"),
  };
  if (turn.kind === "plan") {
    const prompt = planPrompt({ ...shared, isRevision: plan !== null, edits: await planEdits(tx, task.id) });
    return { fresh, prompt, inputs: [...feedback, ...facts.notes], briefing: digest };
  }
  const approvals = ofKind("approval");
  return {
    fresh,
    prompt: workPrompt({
      ...shared,
      isScheduled: fresh && task.scheduleId !== null,
      approval: approvals[0]?.text ?? null,
      findings: reviews.flatMap((input) => (input.turn?.review?.findings ?? []) as Finding[]),
      failedCheck: facts.failedCheck,
      rescueRefs: run.rescuesGiven.map((commit) => taskRef(task.id, "rescued", commit)),
      openQuestions: facts.questions.filter(({ isOwn }) => isOwn).map(({ title }) => title),
    }),
    inputs: [...approvals, ...feedback, ...facts.notes, ...reviews, ...rescues],
    briefing: digest,
  };
}

async function recall({ tx }: Change, turn: Turn, commits: string[]): Promise<Earlier> {
  // A first turn that has had no prompt yet has nothing to recall.
  if (turn.sequence === 1 && !turn.prompt) return { commits, turns: [] };
  const { taskId } = turn;
  const turns = await tx.turn.findMany({
    where: { taskId, kind: { not: "review" } },
    select: { sequence: true, kind: true, report: true, words: true },
    orderBy: { sequence: "asc" },
  });
  const heard = await tx.turnInput.findMany({ where: { taskId, NOT: UNREAD }, orderBy: { serial: "asc" } });
  const wordsOf = new Map<number | null, string | null>(
    turns.map(({ sequence, words }) => [sequence, words]),
  );
  const heardIn = (sequence: number) => {
    const inputs = heard.filter(({ heardInTurn }) => heardInTurn === sequence);
    return [
      ...inputs.filter((input) => isNote(input) || input.kind === "approval").map(({ text }) => text),
      ...inputs.flatMap(({ fromTurn }) => wordsOf.get(fromTurn) ?? []),
    ];
  };
  return {
    commits,
    // The latest plan is given whole, apart from this summary.
    turns: turns.map(({ sequence, kind, report }) => ({
      sequence,
      report: kind === "plan" ? null : report,
      heard: heardIn(sequence),
    })),
  };
}
