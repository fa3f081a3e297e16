import type { Effort, Harness } from "@lazy/core/settings/agents";
import { describeUse, type SnapshotUse } from "@lazy/core/snapshots/snapshot-use";
import type { TurnView } from "@lazy/core/tasks/views";
import type { Cause } from "@lazy/core/turns/causes";
import { type PricedUsage, totalUsage } from "@lazy/core/turns/usage";
import type { Turn } from "@lazy/db/client";

export function turnView(turn: Turn): TurnView {
  const snapshot = turn.snapshot as SnapshotUse | null;
  return {
    sequence: turn.sequence,
    kind: turn.kind,
    cause: turn.cause as Cause,
    actor: turn.actor,
    started_by: turn.startedBy,
    owner: turn.ownerEmail,
    owner_name: turn.ownerName,
    key_of: turn.keyOf,
    ran_on: turn.ranOn,
    agent: turn.agent,
    harness: turn.harness as Harness,
    model: turn.model,
    effort: turn.effort as Effort,
    head_before: turn.headBefore,
    feedback: turn.words,
    prompt: turn.prompt,
    report: turn.report,
    final_note: turn.finalNote,
    ending: turn.ending,
    problem: turn.problem,
    uncommitted: turn.uncommitted,
    refused_hosts: turn.refusedHosts,
    snapshot: snapshot && { ...snapshot, summary: describeUse(snapshot) },
    instruction_files: turn.instructionFiles,
    usage: totalUsage(turn.usage as PricedUsage[]),
    queued_at: turn.queuedAt.toISOString(),
    started_at: turn.startedAt?.toISOString() ?? null,
    ended_at: turn.endedAt?.toISOString() ?? null,
  };
}
