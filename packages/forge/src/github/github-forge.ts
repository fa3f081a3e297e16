import { GATE_NAME } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import type { Site } from "../forge-kind";
import { fallbackOn, withErrorsMapped } from "../http/failures";
import { checkCalls } from "./checks";
import {
  type Client,
  createClient,
  type InstallationAuth,
  installationPermissions,
  installationTokenSource,
  type Repo,
  type TokenSource,
} from "./client";
import { commentCalls } from "./comments";
import { issueCalls } from "./issues";
import { pullListCalls } from "./list-pulls";
import { mergeCalls } from "./merge";
import { queueCalls } from "./merge-queue";
import { missingFromApp, missingFromToken } from "./permissions";
import { pullCalls } from "./pulls";
import { readProtected, readRules } from "./rules";
import * as shapes from "./shapes";
import { GITHUB } from "./site";

/** `name` is `owner/repository`. */
export function githubForge(site: Site, name: string, access: { token: string } | InstallationAuth): Forge {
  const tokens: TokenSource =
    "token" in access ? async () => access.token : installationTokenSource(site, access);
  const client = createClient(site, tokens);
  const [owner = "", repo = ""] = name.split("/");
  const at = { owner, repo };
  const isFineGrained = "token" in access && access.token.startsWith("github_pat_");
  const checks = checkCalls(client, at, isFineGrained ? `${site.apiUrl} ${name} ${access.token}` : null);
  return withErrorsMapped(GITHUB, {
    gitToken: () => tokens("uncached"),
    missingPermissions: async () =>
      "token" in access
        ? missingFromToken(client, at, isFineGrained)
        : missingFromApp(await installationPermissions(site, access)),
    requiresGate: async (branch) =>
      (await readRules(client, at, branch))?.checks.includes(GATE_NAME) ?? false,
    ...repositoryCalls(client, at),
    ...pullCalls(client, at, checks.listChecks),
    ...mergeCalls(client, at),
    ...queueCalls(client, at),
    ...pullListCalls(client, at),
    ...commentCalls(client, at),
    ...issueCalls(client, at),
    ...checks,
  });
}

function repositoryCalls(client: Client, at: Repo): Pick<Forge, "repository" | "isProtected" | "mayWrite"> {
  return {
    repository: async () =>
      shapes.repository.parse((await client.request("GET /repos/{owner}/{repo}", at)).data),

    isProtected: async (branch) => (await readProtected(client, at, branch)) !== null,

    // A comment's `author_association` is no permission, and hides private members.
    async mayWrite({ id, login }) {
      if (!id) return false;
      const answer = await client
        .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...at, username: login })
        .catch(fallbackOn([404], null));
      const permission = answer && z.object({ permission: z.string() }).parse(answer.data).permission;
      return permission === "write" || permission === "admin";
    },
  };
}
