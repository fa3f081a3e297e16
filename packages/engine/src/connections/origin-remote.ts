import { type Origin, parseOrigin } from "@lazy/core/access/origin";
import { credentialsKept } from "@lazy/core/access/origin-credential";
import type { Project } from "@lazy/db/client";
import type { Remote } from "@lazy/git/remote";
import { checkHost, checkPath } from "../kernel/access/address-rule";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { type ForgeAccess, openForge } from "./open-forge";

export type OriginFacts = Pick<
  Project,
  "id" | "teamId" | "origin" | "originSetByOperator" | "sealedOriginToken" | "deployKeyId" | "defaultBranch"
> & {
  /** The link of a project that is not stored yet. */
  newLink?: ForgeAccess | undefined;
};

/** The project may have moved to another host since it was read, and that host's token must not go to `origin`. */
async function storedLink({ db }: Engine, id: string, origin: Origin): Promise<ForgeAccess | null> {
  const link = await db.forgeLink.findUnique({
    where: { projectId: id },
    include: { project: { select: { origin: true } } },
  });
  const now = link?.project.origin;
  return now && credentialsKept(parseOrigin(now), origin).token ? link : null;
}

/** Prefers the forge link's token, since a link is made only to the origin's own repository. */
async function tokenFor(
  engine: Engine,
  { id, teamId, sealedOriginToken, newLink }: OriginFacts,
  origin: Origin,
): Promise<string | null> {
  const link = newLink ?? (await storedLink(engine, id, origin));
  if (link) return (await openForge(engine, link)).gitToken();
  return sealedOriginToken && engine.secrets.open(sealedOriginToken, teamId);
}

/** The origin with its credential, once it has passed the address rules. */
export async function remoteOf(engine: Engine, project: OriginFacts): Promise<Remote> {
  const { teamId, deployKeyId } = project;
  const setByOperator = project.originSetByOperator;
  const bare = { pinnedAddress: null, token: null, privateKey: null };
  if (project.origin === null)
    return { ...bare, origin: { kind: "path", address: repoOf(engine, project.id) } };

  const origin = parseOrigin(project.origin);
  if (origin.kind === "path") {
    return {
      ...bare,
      origin: { ...origin, address: await checkPath(engine, origin.address, { setByOperator }) },
    };
  }
  const key = deployKeyId
    ? await engine.db.deployKey.findUniqueOrThrow({ where: { id: deployKeyId } })
    : null;
  return {
    origin,
    pinnedAddress: await checkHost(engine, origin.host, { setByOperator, ifUnknown: "origin_unreachable" }),
    token: origin.kind === "http" ? await tokenFor(engine, project, origin) : null,
    privateKey: key && engine.secrets.open(key.sealedPrivateKey, teamId),
  };
}
