import { isCluster } from "@lazy/core/clusters/children";
import type { ModelProtocol } from "@lazy/core/models/protocols";
import type { Assignment, TurnAssignment } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/lease";
import type { SentToolCall } from "@lazy/core/runner/protocol";
import type { Credential, Effort, Harness } from "@lazy/core/settings/agents";
import { mayWrite } from "@lazy/core/turns/next-step";
import type { Prisma } from "@lazy/db/client";
import { forConnector, onConnector } from "../connections/for-connector";
import { projectServers } from "../connections/mcp-access";
import { modelAccess } from "../connections/model-access";
import { leased, staleLease, turnToken } from "../kernel/access/turn-token";
import type { Engine } from "../kernel/engine";
import { listPieces } from "../kernel/files/conversation-files";
import { requireRoom } from "../kernel/files/repository-room";
import { settingsOf } from "../kernel/settings-of";
import { CHECKOUT_PARTS, taskCheckout } from "./checkout";
import { commonAssignment } from "./common-assignment";
import { rulesOf } from "./kinds";

const ASSIGNED_PARTS = {
  project: { include: { team: true } },
  turn: { omit: { words: true, prompt: true } },
  task: { include: { ...CHECKOUT_PARTS, conversation: { omit: { archive: true } } } },
} satisfies Prisma.RunInclude;

type AssignedRun = Prisma.RunGetPayload<{ include: typeof ASSIGNED_PARTS }>;
type AssignedTurn = { [Key in "task" | "turn"]: NonNullable<AssignedRun[Key]> };

/** All that a runner needs for a run, with the refs that it will fetch in place. */
export async function assignRun(engine: Engine, lease: Lease): Promise<Assignment> {
  const run = await engine.db.run.findUnique({ where: leased(lease), include: ASSIGNED_PARTS });
  if (run && run.kind !== "turn") return rulesOf(run.kind).assign(engine, lease, run.project);
  if (run?.task && run.turn) return assignTurn(engine, lease, run, { task: run.task, turn: run.turn });
  throw staleLease();
}

async function assignTurn(
  engine: Engine,
  lease: Lease,
  run: AssignedRun,
  { task, turn }: AssignedTurn,
): Promise<TurnAssignment> {
  const { project } = run;
  const { conversation } = task;
  const settings = settingsOf(engine, project);
  const [checkout, common, mcp_servers] = await Promise.all([
    taskCheckout(engine, task, run.rescuesGiven),
    commonAssignment(engine, lease, project, settings),
    projectServers(engine, project, settings.mcp, run),
    requireRoom(engine, task.projectId),
  ]);
  const harness = turn.harness as Harness;
  const resumable =
    turn.kind !== "review" && conversation?.harness === harness && task.briefedHarness === harness;

  const profile = {
    ...turn,
    harness,
    credential: turn.credential as Credential,
    protocol: turn.protocol as ModelProtocol | null,
  };
  const { access, ...spent } = run.isForConnector
    ? await onConnector(engine, run.runnerId ?? "", project, profile)
    : await modelAccess(engine, project, profile, turn);
  if (spent.keyOf || run.isForConnector)
    await engine.db.turn.update({ where: { id: turn.id }, data: spent, select: { id: true } });

  const assignment: TurnAssignment = {
    ...common,
    ...checkout,
    kind: "turn",
    turn_token: turnToken(engine, lease),
    task: { id: task.id, code: task.code, is_cluster: isCluster(task) },
    turn: {
      sequence: turn.sequence,
      author: { name: turn.ownerName, email: turn.ownerEmail },
      read_only: !mayWrite(turn.kind),
      in_copy: turn.kind === "review",
    },
    agent: { harness, model: turn.model, effort: turn.effort as Effort, command: turn.command },
    watchdog_ms: settings.agent.watchdog_output_timeout_ms,
    model: access,
    mcp_servers,
    conversation: resumable
      ? {
          id: conversation.sessionId,
          digest: conversation.digest,
          pieces: (await listPieces(engine.env, task, conversation.digest)) ?? [],
        }
      : null,
    suspended_calls: (run.suspendedCalls as SentToolCall[] | null) ?? [],
  };
  return run.isForConnector ? forConnector(assignment) : assignment;
}
