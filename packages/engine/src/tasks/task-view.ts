import { allows } from "@lazy/core/access/roles";
import { LIMITS } from "@lazy/core/limits";
import type { Effort } from "@lazy/core/settings/agents";
import { actionsFor } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { listCommits } from "@lazy/git/commits";
import { acceptView } from "../accept/accept-view";
import { blockersAsLastSeen } from "../accept/weigh-accept";
import type { Person } from "../access/caller";
import type { ProjectScope } from "../access/scope";
import type { Engine } from "../engine";
import { projectName, projectUrl, repoOf } from "../projects/places";
import { TURN_VIEW_INCLUDES, turnView } from "../turns/turn-view";
import { hasRunnerFor, SUMMARY_FIELDS, summarise } from "./task-summaries";

const DRAFTS_SHOWN = 20;

export async function taskView(
  engine: Engine,
  caller: Person,
  scope: ProjectScope & { task: { id: string } },
): Promise<TaskView> {
  const task = await engine.db.task.findUniqueOrThrow({
    where: { id: scope.task.id },
    include: {
      owner: SUMMARY_FIELDS.owner,
      runs: SUMMARY_FIELDS.runs,
      turns: { include: TURN_VIEW_INCLUDES, orderBy: { sequence: "desc" } },
      feedback: {
        where: { authorId: caller.userId, turnId: null },
        orderBy: { createdAt: "desc" },
        take: DRAFTS_SHOWN,
      },
      accepts: { orderBy: { createdAt: "desc" }, take: 1 },
    },
  });
  const { base, head, turns, accepts } = task;
  const actions = actionsFor(task.status);
  const [hasRunner, commits, blockers] = await Promise.all([
    hasRunnerFor(engine, [task]),
    base && head ? listCommits(repoOf(engine, task.projectId), base, head, LIMITS.commitsListed) : [],
    actions.includes("accept") ? blockersAsLastSeen(engine, task) : [],
  ]);
  // A refusal from before the latest turn says nothing about the work as it is now.
  const lastAccept = accepts.find((accept) => !turns[0] || accept.createdAt >= turns[0].queuedAt);

  return {
    ...summarise(task, hasRunner),
    project: projectName(scope),
    url: `${projectUrl(engine, scope)}/tasks/${task.code}`,
    scripted: scope.project.scripted,
    prompt: task.prompt,
    branch: task.branch,
    target: task.target,
    base,
    head,
    model: task.model ?? turns[0]?.model ?? null,
    effort: (task.effort ?? turns[0]?.effort ?? null) as Effort | null,
    close_reason: task.closeReason,
    turns: turns.toReversed().map(turnView),
    commits,
    drafts: task.feedback
      .toReversed()
      .map(({ id, text, createdAt }) => ({ id, text, created_at: createdAt.toISOString() })),
    actions: allows(scope.role, "steer") ? [...actions] : [],
    accept_blockers: blockers,
    last_accept: lastAccept ? acceptView(lastAccept) : null,
    transcript_length: task.transcriptLength,
  };
}
