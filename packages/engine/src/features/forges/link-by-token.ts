import { isLazyError, LazyError } from "@lazy/core/errors";
import type { ForgeLink, Project } from "@lazy/db/client";
import { openForge } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { newToken } from "../../kernel/secrets";
import type { NewLink } from "./links";
import { locateRepository } from "./locate-repository";
import { ownerOfToken } from "./token-owner";

export type TokenRequest = {
  forge: string;
  token: string;
  apiUrl: string | undefined;
  newSecret?: boolean | undefined;
};

/**
 * Tests the token on the repository at the project's origin. `before` is the link that it replaces: its API's
 * address and its webhook's secret are kept, so that a new token is all that a renewal takes.
 */
export async function linkByToken(
  engine: Engine,
  caller: Person,
  project: Pick<Project, "teamId" | "origin" | "originSetByOperator">,
  { forge, newSecret, ...asked }: TokenRequest,
  before: ForgeLink | null,
): Promise<NewLink> {
  const { teamId, origin } = project;
  // An origin's token may be given as `user:token`, and an API takes only the token.
  const token = asked.token.replace(/^[^:]*:/, "");
  const kept = before?.forge === forge && !before.installationId ? before : null;
  const { apiUrl, repository } = locateRepository(origin, forge, asked.apiUrl ?? kept?.apiUrl);
  const isSameApi = kept?.apiUrl === apiUrl;
  // A new token does not change whose address it is: the operator must have typed it, or the origin that gives it.
  const isTyped = asked.apiUrl !== undefined || (!kept && project.originSetByOperator);
  const access = {
    ...{ teamId, forge, apiUrl, repository, repositoryId: "", installationId: null },
    setByOperator: (caller.isOperator && isTyped) || (isSameApi && kept.setByOperator),
    sealedToken: engine.secrets.seal(token, teamId),
  };
  const { login: writesAs } = await ownerOfToken(engine, access, token, "token");
  const opened = await openForge(engine, access);
  const { id: repositoryId, webUrl } = await opened.repository().catch((error: unknown) => {
    if (!isLazyError(error, "forge_refused") || error.details.forge_status !== 404) throw error;
    throw new LazyError(
      "forge_refused",
      `${opened.name} shows no repository ${repository} to this token of ${writesAs}. Give it access, or check the origin's address.`,
    );
  });
  const secret = isSameApi && !newSecret ? kept.sealedWebhookSecret : null;
  return {
    ...{ ...access, repositoryId, webUrl, writesAs },
    sealedWebhookSecret: secret ?? engine.secrets.seal(newToken("webhook"), teamId),
  };
}
