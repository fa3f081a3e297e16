import { bareHost } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import { type AuthScheme, type Connection, usualAuth } from "@lazy/core/models/connection";
import type { ModelProtocol } from "@lazy/core/models/protocols";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import {
  type AgentProfile,
  type Credential,
  ENDPOINTS,
  PROVIDER_NAMES,
  PROVIDER_PROTOCOLS,
  type Provider,
  protocolProblem,
} from "@lazy/core/settings/agents";
import type { Price } from "@lazy/core/turns/prices";
import { type ModelKey, Prisma, type Project } from "@lazy/db/client";
import { checkHost } from "../kernel/access/address-rule";
import { whoCanSteer } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";

/** The part of a profile that decides how its agent reaches a model. */
export type ModelUser = Pick<
  AgentProfile,
  "harness" | "model" | "command" | "credential" | "endpoint" | "protocol"
>;

/** Whose turn it is. With no `ownerId`, it is a system turn on the task `taskId`. */
export type Spender = { ownerId: string | null; taskId?: string | undefined };

/** How an agent reaches its model, and whose key that spends. */
export type KeyedAccess = {
  access: ModelAccess;
  keyOf: string | null;
  keyUserId: string | null;
  endpointPrice?: Price | typeof Prisma.DbNull;
};

/** For an agent that needs no model, or the sample's, which has a script. */
export function keylessAccess(credential: Credential): KeyedAccess {
  return { access: { kind: credential === "none" ? "none" : "scripted" }, keyOf: null, keyUserId: null };
}

/**
 * The owner's key, else the project's, else the team's.
 * A system turn falls back last on the key of whoever last steered.
 */
export async function modelAccess(
  engine: Engine,
  project: Project,
  agent: ModelUser,
  { ownerId, taskId }: Spender,
): Promise<KeyedAccess> {
  const { credential: provider, endpoint } = agent;
  if (provider === "none" || project.scripted) return keylessAccess(provider);
  const { db } = engine;
  const { id: projectId, teamId } = project;
  const personId = ownerId ?? (taskId && (await lastSteerer(engine, taskId)));
  // A profile's endpoint is an admin's choice, so nobody's personal key is sent to it.
  const [person] = personId && !endpoint ? await whoCanSteer(db, teamId, [personId]) : [];
  const shared = [
    { id: projectId, keyOf: "the project" },
    { id: teamId, keyOf: "the team" },
  ];
  const own = person ? [{ id: person.id, keyOf: person.name }] : [];
  const keys = await db.modelKey.findMany({
    where: { provider, OR: [{ projectId }, { teamId }, ...own.map(({ id }) => ({ userId: id }))] },
  });
  for (const { id, keyOf } of ownerId ? [...own, ...shared] : [...shared, ...own]) {
    const stored = keys.find((key) => (key.teamId ?? key.projectId ?? key.userId) === id);
    if (!stored) continue;
    const elsewhere = endpoint && { endpoint, setByOperator: project.operatorAddresses.includes(endpoint) };
    // What the key's own endpoint speaks says nothing of another's.
    const protocol = protocolFor(
      agent,
      provider,
      elsewhere ? null : (stored.protocol as ModelProtocol | null),
    );
    const address = await addressOf(engine, { ...stored, ...elsewhere });
    const access = {
      kind: "connection" as const,
      protocol,
      ...address,
      ...openKey(engine, stored, id, protocol),
    };
    const price = elsewhere ? null : (stored.price as Price | null);
    return { access, keyOf, keyUserId: stored.userId, endpointPrice: price ?? Prisma.DbNull };
  }
  const { slug } = await db.team.findUniqueOrThrow({ where: { id: teamId } });
  const { publicUrl } = engine.env;
  const orOwn = endpoint ? "" : `, or you can add your own at ${publicUrl}/account`;
  throw new LazyError(
    "no_credential",
    `The team has no model key for ${PROVIDER_NAMES[provider]}, and this agent needs one. An admin can add it at ${publicUrl}/${slug}/-/settings${orOwn}; then try again.`,
  );
}

/**
 * The owner of the task's latest turn that had an owner. If there is none, the same is asked of its parent.
 * An adopted task may have had no such turn, and then it is whoever adopted it.
 */
export async function lastSteerer(engine: Engine, taskId: string): Promise<string | null> {
  const task = await engine.db.task.findUnique({
    where: { id: taskId },
    select: {
      parentId: true,
      starterId: true,
      turns: {
        where: { ownerId: { not: null } },
        select: { ownerId: true },
        orderBy: { sequence: "desc" },
        take: 1,
      },
    },
  });
  return (
    task?.turns[0]?.ownerId ??
    (task?.parentId ? lastSteerer(engine, task.parentId) : (task?.starterId ?? null))
  );
}

/** The profile's protocol, else the key's, else the provider's usual one. Refuses one that the agent cannot work over. */
export function protocolFor(
  agent: ModelUser,
  provider: Provider,
  ofKey: ModelProtocol | null,
): ModelProtocol {
  const protocol = agent.protocol ?? ofKey ?? PROVIDER_PROTOCOLS[provider][0];
  const problem = protocolProblem(agent, protocol);
  if (problem) throw new LazyError("no_credential", problem);
  return protocol;
}

function openKey(
  { secrets }: Engine,
  { sealedKey, sealedHeaders, auth }: ModelKey,
  holderId: string,
  protocol: ModelProtocol,
): Pick<Connection, "key" | "auth" | "headers"> {
  return {
    key: secrets.open(sealedKey, holderId),
    auth: auth && auth !== "none" ? (auth as AuthScheme) : usualAuth(protocol),
    headers: sealedHeaders ? JSON.parse(secrets.open(sealedHeaders, holderId)) : {},
  };
}

export async function addressOf(
  engine: Engine,
  { provider, endpoint, setByOperator }: Pick<ModelKey, "provider" | "endpoint" | "setByOperator">,
): Promise<Pick<Connection, "endpoint" | "pinned_address">> {
  if (!endpoint) return { endpoint: ENDPOINTS[provider], pinned_address: null };
  const pinned = await checkHost(engine, bareHost(new URL(endpoint)), {
    setByOperator,
    ifUnknown: "key_rejected",
  });
  return { endpoint, pinned_address: pinned };
}
