import { isLazyError, LazyError } from "@lazy/core/errors";
import type { ForgeLink, Project } from "@lazy/db/client";
import { forgeKind } from "@lazy/forge/forges";
import { openForge } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { linkByToken } from "../forges/link-by-token";
import type { NewLink } from "../forges/links";
import { addressOf, locateRepository } from "../forges/locate-repository";

/**
 * A project's link to its forge, for a new address or token. Git uses the link's token, so the two change
 * together, and the link must still be to the origin's own repository.
 */
export async function moveLink(
  engine: Engine,
  caller: Person,
  { project, link }: { project: Project; link: ForgeLink },
  {
    origin,
    originSetByOperator,
    token,
  }: { origin: string; originSetByOperator: boolean; token: string | undefined },
): Promise<NewLink> {
  const { forge, teamId, installationId } = link;
  const { name } = forgeKind(forge).words;
  const refusal = (cause: string) =>
    new LazyError(
      "invalid",
      `This project is connected to ${link.repository} on ${name}, and ${cause}. To move to another repository, disconnect it first.`,
    );
  if (token && installationId)
    throw new LazyError(
      "invalid",
      `This project is connected through the ${name} App, which makes its own tokens. To use a token instead, connect it again with that token.`,
    );
  if (!addressOf(origin)) throw refusal(`${origin} is a path`);
  const isSameSite = [project.origin, link.webUrl].some((known) => isOnSiteOf(origin, known));
  if (!isSameSite && !token)
    throw refusal(
      `its token is never sent to another host. If ${name} itself has moved, give a token for it`,
    );

  let moved: NewLink;
  if (token) {
    const moving = { teamId, origin, originSetByOperator };
    const request = { forge, token, apiUrl: undefined };
    moved = await linkByToken(engine, caller, moving, request, isSameSite ? link : null);
  } else {
    const { apiUrl, setByOperator, sealedToken, writesAs } = link;
    const { repository } = locateRepository(origin, forge, apiUrl);
    const access = { teamId, forge, apiUrl, setByOperator, installationId, sealedToken, repository };
    const opened = await openForge(engine, { ...access, repositoryId: link.repositoryId });
    const { id, webUrl } = await opened.repository().catch((error: unknown) => {
      if (!isLazyError(error) || error.code === "forge_unreachable") throw error;
      throw refusal(
        `that connection cannot read ${repository}. If it has moved there, give ${writesAs} access to it`,
      );
    });
    moved = { ...access, repositoryId: id, webUrl, writesAs, sealedWebhookSecret: null };
  }
  if (moved.repositoryId !== link.repositoryId) throw refusal(`${moved.repository} is another repository`);
  const missingPermissions = await (await openForge(engine, moved)).missingPermissions();
  return { ...moved, missingPermissions, sealedWebhookSecret: link.sealedWebhookSecret };
}

/** Only HTTP carries the token, so there the scheme and the port count too. */
function isOnSiteOf(origin: string, known: string | null): boolean {
  const [next, before] = [addressOf(origin), addressOf(known)];
  if (!next || !before) return false;
  return next.isHttp ? before.isHttp && next.site === before.site : next.host === before.host;
}
