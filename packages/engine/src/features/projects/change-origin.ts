import { isDeepStrictEqual } from "node:util";
import { parseOrigin } from "@lazy/core/access/origin";
import { credentialsKept } from "@lazy/core/access/origin-credential";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { secretInput } from "@lazy/core/text/inputs";
import type { ForgeLink, Project } from "@lazy/db/client";
import { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { remoteOf } from "../../connections/origin-remote";
import type { Person } from "../../kernel/access/caller";
import { findProject, findTeam, type ProjectScope, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { moveLink } from "./move-link";
import { originInput, sealCredential } from "./origin-input";
import { countLanded, type OriginFields, originChanged, saveOrigin } from "./save-origin";
import { type OriginView, originView } from "./show-origin";
import { canPushNow, refsToKeep, testOrigin } from "./test-origin";

/** What is left out stays, if it fits the address. Null drops a credential. */
export const changeOriginInput = projectInput.extend({
  origin: originInput.optional(),
  token: secretInput.nullish(),
  deploy_key_id: z.uuid().nullish(),
  /** The address that the caller saw. If someone has changed it since, the token must not go there. */
  seen_origin: originInput.nullish(),
});

type Input = z.infer<typeof changeOriginInput>;

/** Tests the new address and credential first. A failure changes nothing. */
export async function changeOrigin(
  engine: Engine,
  caller: Person,
  input: Input,
): Promise<OriginView & { can_push: boolean }> {
  const scope = await findProject(engine, caller, input.project, "administer");
  const { project } = scope;
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: project.id } });
  const fields = await planChange(engine, caller, scope, link, input);
  const isMoved = fields.origin !== project.origin;
  const newLink =
    link && (isMoved || input.token)
      ? await moveLink(engine, caller, { project, link }, { ...fields, token: input.token ?? undefined })
      : undefined;

  const landed = await countLanded(engine.db, project.id);
  const kept = isMoved ? await refsToKeep(engine, project) : [];
  const remote = await remoteOf(engine, { ...project, ...fields, newLink });
  const { canPush } = await testOrigin(engine, scope, remote, kept).catch((error: unknown) => {
    const isWithheld = project.sealedOriginToken && input.token === undefined && !remote.token;
    if (!isLazyError(error, "origin_unreachable") || !isWithheld || remote.origin.kind !== "http")
      throw error;
    throw new LazyError(
      error.code,
      `${error.message} The stored token is for another host, and was not sent.`,
    );
  });
  const isDropped = input.token === null && input.deploy_key_id === null;
  if (!canPush && !isDropped && (await canPushNow(engine, project)))
    throw new LazyError(
      "invalid",
      `Lazy could read ${fields.origin} but not push to it, so no task could land. Give ${remote.origin.kind === "ssh" ? "the deploy key write access" : "an access token that may write"}.`,
    );
  if (isMoved && !isDeepStrictEqual(kept, await refsToKeep(engine, project))) throw originChanged();

  await refreshIfReachable(
    engine,
    await saveOrigin(engine, caller, scope, { fields, landed, link, newLink }),
  );
  return { ...(await originView(engine, project.id)), can_push: canPush };
}

async function planChange(
  engine: Engine,
  caller: Person,
  { team, project }: ProjectScope,
  link: ForgeLink | null,
  input: Input,
): Promise<OriginFields & { origin: string }> {
  const { token, deploy_key_id: keyId, seen_origin: seen } = input;
  const address = input.origin ?? project.origin;
  if (address === null)
    throw new LazyError(
      "invalid",
      "Lazy hosts this project, so it has no credential. Give an origin's address.",
    );
  if (input.origin === undefined && token === undefined && keyId === undefined)
    throw new LazyError("invalid", "Nothing to change. Give an address, a token or a deploy key.");
  const origin = parseOrigin(address);
  // After a lost reply, the address is already the one that was asked for.
  if (seen !== undefined && seen !== project.origin && (!input.origin || origin.address !== project.origin))
    throw originChanged();
  if (link && token === null && origin.kind === "http")
    throw new LazyError(
      "invalid",
      "Git uses the token of this project's connection to its forge. To drop it, disconnect first.",
    );
  // Beside an SSH origin, a token is for the forge alone.
  const forGit = link && origin.kind === "ssh" ? { deploy_key_id: keyId } : input;
  const given = await sealCredential(engine, team.id, origin, forGit);
  // The App's GitHub is the operator's choice, and `moveLink` allows no other.
  const isApps = Boolean(link?.installationId) && origin.kind === "http" && project.originSetByOperator;
  // Another project's key opens that project's repository.
  if (keyId && (await engine.db.project.count({ where: { deployKeyId: keyId, id: { not: project.id } } })))
    await findTeam(engine, caller, team.slug, "administer");
  const stays = credentialsKept(project.origin === null ? null : parseOrigin(project.origin), origin);
  return {
    origin: origin.address,
    originSetByOperator:
      isApps || isOperators(project, origin.address, caller.isOperator && input.origin !== undefined),
    sealedOriginToken:
      token === undefined && stays.token ? project.sealedOriginToken : given.sealedOriginToken,
    deployKeyId: keyId === undefined && stays.key ? project.deployKeyId : given.deployKeyId,
  };
}

/** An address is the operator's if they typed it, now or before. A new credential does not change whose it is. */
function isOperators(project: Project, address: string, isTypedByOperator: boolean): boolean {
  return isTypedByOperator || (address === project.origin && project.originSetByOperator);
}
