import { gateStateOn } from "@lazy/core/forge/gate-digest";
import type { Claims } from "@lazy/core/forge/other-gates";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { Branch, Prisma, PullRequest } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";

const LIVE_TASK = {
  OR: [{ status: { notIn: FINISHED_STATUSES } }, { pullState: { not: null } }],
} satisfies Prisma.TaskWhereInput;

/** The tips of a task's own work, which stay held after it is closed. What people pushed themselves is theirs again. */
export function unacceptedCommits(
  { base, head, originHead, adoptedTip }: Pick<Branch, "base" | "head" | "originHead" | "adoptedTip">,
  pulls: Pick<PullRequest, "pushedHead">[],
): string[] {
  const tips = [head, originHead, ...pulls.map(({ pushedHead }) => pushedHead)];
  return tips.flatMap((commit) => (commit && commit !== base && commit !== adoptedTip ? commit : []));
}

/** What these projects' tasks have on their repository. Of closed tasks, only what concerns `commits`. */
export async function readClaims({ db }: Engine, projectIds: string[], commits: string[]): Promise<Claims> {
  const among = { in: commits };
  const hasOne = [
    { branch: { OR: [{ head: among }, { originHead: among }] } },
    { pulls: { some: { pushedHead: among } } },
  ];
  const tasks = await db.task.findMany({
    where: { projectId: { in: projectIds }, OR: [LIVE_TASK, { status: "abandoned", OR: hasOne }] },
    select: {
      status: true,
      pullState: true,
      branch: {
        select: { name: true, adoptedName: true, adoptedTip: true, base: true, head: true, originHead: true },
      },
      pulls: { select: { state: true, head: true, pushedHead: true, gate: true } },
    },
  });
  const claims: Claims = { branches: new Set(), commits: new Set(), gates: new Map() };
  for (const { status, pullState, branch, pulls } of tasks) {
    if (!branch) continue;
    const isLive = status !== "abandoned" || pullState !== null;
    if (isLive) claims.branches.add(branch.adoptedName ?? branch.name);
    // A live task also holds what people pushed themselves.
    for (const commit of unacceptedCommits(isLive ? { ...branch, adoptedTip: null } : branch, pulls))
      claims.commits.add(commit);
    for (const { head, gate } of pulls.filter(({ state }) => state === "open")) {
      if (!head) continue;
      claims.commits.add(head);
      const state = gateStateOn(head, gate) ?? "pending";
      if ((claims.gates.get(head) ?? "passed") === "passed") claims.gates.set(head, state);
    }
  }
  return claims;
}
