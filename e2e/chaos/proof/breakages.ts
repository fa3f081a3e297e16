import type { Invariant } from "../checks/check";
import type { Plan } from "../run-chaos";
import type { Edit } from "./build-broken";

export type Breakage = { breaks: Invariant; plan: Partial<Plan>; edits: Edit[] };

const KILLS = { kinds: ["kill a worker"], faults: 12, turns: 12, stories: ["feedback", "cluster"] } as const;

/** Bugs that Lazy could have had, each with the invariant that must fail and a small run that meets it. */
export const BREAKAGES: Record<string, Breakage> = {
  "notes-left-out": {
    breaks: "No feedback, note or comment is lost",
    plan: { stories: ["feedback"] },
    edits: [
      {
        file: "engine/src/lifecycle/inputs.ts",
        from: "dueInTurn: await liveWorkTurn(change, taskId)",
        to: "heardInTurn: 0",
      },
    ],
  },
  "webhooks-dropped": {
    breaks: "No webhook is lost",
    plan: { stories: ["pull"] },
    edits: [
      {
        file: "engine/src/features/forges/receive-delivery.ts",
        from: "hint && to?.includes(link)",
        to: "hint?.comment && to?.includes(link)",
      },
    ],
  },
  "floor-ignored": {
    breaks: "No saved commit is lost",
    plan: { stories: ["cluster"] },
    edits: [
      {
        file: "engine/src/branches/adopt-head.ts",
        from: "if (await contains(repo, floor, offered)) return floor;",
        to: "return offered;",
      },
      {
        file: "runner/src/run/saves.ts",
        from: "frozen || signal.aborted ? null : catchUp(worktree, { ...catchingUp, told })",
        to: "null",
      },
      {
        file: "runner/src/run/saves.ts",
        from: "if (key === sent.key && heard_step",
        to: "if (false && heard_step",
      },
    ],
  },
  "leased-run-claimed": {
    breaks: "A task has one live turn at most",
    plan: { stories: ["cluster", "feedback"] },
    edits: [
      {
        file: "engine/src/runs/lease-run.ts",
        from: "AND state = 'queued' AND",
        to: "AND state <> 'ended' AND",
      },
      // Only two claims that choose the same run meet the fault, and a pause makes that certain.
      {
        file: "engine/src/runs/claim-run.ts",
        from: "if (!run) return null;",
        to: "if (!run) return null;\nawait new Promise((resume) => setTimeout(resume, 300));",
      },
    ],
  },
  "accept-pushed-again": {
    breaks: "Each accept lands once",
    plan: { stories: ["feedback"] },
    edits: [
      {
        file: "engine/src/features/landing/land-on-origin.ts",
        from: 'if (result.kind === "pushed") await',
        to: 'if (result.kind === "pushed" && lead.pushes === 0) return "look again";\nif (result.kind === "pushed") await',
      },
      {
        file: "engine/src/features/landing/land-on-origin.ts",
        from: "if (one.commit && (await contains(",
        to: "if (false && (await contains(",
      },
    ],
  },
  "old-check-reused": {
    breaks: "Only what passed the check lands",
    plan: { stories: ["mend", "mend", "mend"] },
    edits: [
      {
        file: "core/src/evidence/checks.ts",
        from: '"passed" && isSameMerge(latest, merge) &&',
        to: '"passed" &&',
      },
      { file: "engine/src/features/landing/stack-results.ts", from: "one.tree === tree &&", to: "" },
    ],
  },
  "stack-lands-whole": {
    breaks: "Only what passed the check lands",
    plan: { stories: ["stack"] },
    edits: [
      {
        file: "core/src/accept/stack.ts",
        from: "size: passed + 1,",
        to: "size: checks.length,",
      },
      { file: "engine/src/features/landing/check-stack.ts", from: "checkOf(top) !== null", to: "false" },
    ],
  },
  "budget-off-by-one": {
    breaks: "No budget is exceeded",
    plan: { stories: ["crash", "stubborn"] },
    edits: [
      {
        file: "core/src/turns/budgets.ts",
        from: ">= daemon.auto_react_max_retries",
        to: "> daemon.auto_react_max_retries",
      },
      {
        file: "core/src/turns/budgets.ts",
        from: "spent.withoutHuman >= most",
        to: "spent.withoutHuman > most",
      },
    ],
  },
  "outbox-never-resent": {
    breaks: "Every task and cluster finishes",
    plan: { stories: ["pull"], kinds: ["empty Redis"], faults: 30, turns: 1 },
    edits: [
      {
        file: "engine/src/jobs/start-control.ts",
        from: "for (const row of overdue) sendToQueue(engine, row);",
        to: "",
      },
    ],
  },
  "leases-never-lapse": {
    breaks: "No run lacks a runner for two leases",
    plan: KILLS,
    edits: [{ file: "engine/src/wiring.ts", from: "  expireLeases,\n", to: "" }],
  },
  "worktrees-kept": {
    breaks: "No process, worktree or job is left",
    plan: { stories: ["feedback"] },
    edits: [{ file: "runner/src/worktree/evict.ts", from: "await removeSandboxFolder(folder);", to: "" }],
  },
  "sandboxes-kept": {
    breaks: "No process, worktree or job is left",
    plan: { stories: ["feedback"] },
    edits: [{ file: "runner/src/run/run-turn.ts", from: "await turn?.close();", to: "" }],
  },
};
