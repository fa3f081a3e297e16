import type { Harness } from "@lazy/core/settings/agents";
import type { TurnView } from "@lazy/core/tasks/views";
import { type ModelUsage, totalUsage } from "@lazy/core/turns/usage";
import type { Prisma } from "@lazy/db/client";

export const TURN_VIEW_INCLUDES = {
  owner: { select: { email: true, name: true } },
  feedback: { select: { text: true } },
} satisfies Prisma.TurnInclude;

export function turnView(turn: Prisma.TurnGetPayload<{ include: typeof TURN_VIEW_INCLUDES }>): TurnView {
  return {
    sequence: turn.sequence,
    kind: turn.kind,
    actor: turn.actor,
    owner: turn.owner.email,
    owner_name: turn.owner.name,
    agent: turn.agent,
    harness: turn.harness as Harness,
    feedback: turn.feedback?.text ?? null,
    prompt: turn.prompt,
    report: turn.report,
    final_note: turn.finalNote,
    ending: turn.ending,
    problem: turn.problem,
    uncommitted: turn.uncommitted,
    usage: totalUsage(turn.usage as ModelUsage[]),
    queued_at: turn.queuedAt.toISOString(),
    started_at: turn.startedAt?.toISOString() ?? null,
    ended_at: turn.endedAt?.toISOString() ?? null,
  };
}
