import type { Assignment } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/lease";
import type { Credential, Effort, Harness } from "@lazy/core/settings/agents";
import { mayWrite } from "@lazy/core/turns/next-step";
import { turnToken } from "../access/turn-token";
import { forConnector, onConnector } from "../connectors/for-connector";
import type { Engine } from "../engine";
import { modelAccess } from "../model-keys/model-access";
import { requireRoom } from "../projects/repository-room";
import { automationOf, sandboxSettingsOf } from "../settings/for-runner";
import { settingsOf } from "../settings/settings-of";
import { variablesForRunner } from "../variables/variables";
import { assignedProject, taskCheckout } from "./checkout";
import { readHeld } from "./lease";

/** All that a runner needs for a run, with the refs that it will fetch in place. */
export async function writeAssignment(engine: Engine, lease: Lease): Promise<Assignment> {
  const { db } = engine;
  const { run, task } = await readHeld(engine, lease);
  const [turn, project, conversation, checkout, variables] = await Promise.all([
    db.turn.findUniqueOrThrow({ where: { id: run.turnId }, omit: { words: true, prompt: true } }),
    db.project.findUniqueOrThrow({ where: { id: task.projectId }, include: { team: true } }),
    db.conversation.findUnique({ where: { taskId: task.id }, omit: { archive: true } }),
    taskCheckout(engine, task, run.rescuesGiven),
    variablesForRunner(engine, task.projectId),
    requireRoom(engine, task.projectId),
  ]);
  const settings = settingsOf(engine, project);
  const harness = turn.harness as Harness;
  const resumable =
    turn.kind !== "review" && conversation?.harness === harness && task.briefedHarness === harness;

  const profile = { credential: turn.credential as Credential, endpoint: turn.endpoint };
  const { access, ...spent } = run.isForConnector
    ? await onConnector(engine, run.runnerId ?? "", project, profile.credential)
    : await modelAccess(engine, project, profile, turn);
  if (spent.keyOf || run.isForConnector)
    await db.turn.update({ where: { id: turn.id }, data: spent, select: { id: true } });

  const assignment: Assignment = {
    lease,
    lease_ms: engine.env.leaseMs,
    turn_token: turnToken(engine, lease),
    project: await assignedProject(engine, project),
    ...checkout,
    task: { id: task.id, code: task.code },
    turn: {
      sequence: turn.sequence,
      author: { name: turn.ownerName, email: turn.ownerEmail },
      read_only: !mayWrite(turn.kind),
    },
    agent: { harness, model: turn.model, effort: turn.effort as Effort, command: turn.command },
    watchdog_ms: settings.agent.watchdog_output_timeout_ms,
    sandbox: sandboxSettingsOf(engine, project, settings),
    automation: automationOf(settings),
    variables,
    model: access,
    conversation: resumable ? { id: conversation.sessionId, digest: conversation.digest } : null,
  };
  return run.isForConnector ? forConnector(assignment) : assignment;
}
