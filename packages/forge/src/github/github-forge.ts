import { z } from "zod";
import type { Forge } from "../forge";
import type { Site } from "../forge-kind";
import { fallbackOn, withErrorsMapped } from "../http/failures";
import { checkCalls } from "./checks";
import {
  type Client,
  createClient,
  type InstallationAuth,
  installationTokenSource,
  type Repo,
  type TokenSource,
} from "./client";
import { commentCalls } from "./comments";
import { issueCalls } from "./issues";
import { pullListCalls } from "./list-pulls";
import { pullCalls } from "./pulls";
import * as shapes from "./shapes";
import { GITHUB } from "./site";

/** `name` is `owner/repository`. */
export function githubForge(site: Site, name: string, access: { token: string } | InstallationAuth): Forge {
  const tokens: TokenSource =
    "token" in access ? async () => access.token : installationTokenSource(site, access);
  const client = createClient(site, tokens);
  const [owner = "", repo = ""] = name.split("/");
  const at = { owner, repo };
  return withErrorsMapped(GITHUB, {
    gitToken: () => tokens("uncached"),
    missingPermissions: async () => [],
    requiresGate: async () => false,
    ...repositoryCalls(client, at),
    ...pullCalls(client, at),
    ...pullListCalls(client, at),
    ...commentCalls(client, at),
    ...issueCalls(client, at),
    ...checkCalls(client, at),
  });
}

function repositoryCalls(client: Client, at: Repo): Pick<Forge, "repository" | "isProtected" | "mayWrite"> {
  return {
    repository: async () =>
      shapes.repository.parse((await client.request("GET /repos/{owner}/{repo}", at)).data),

    async isProtected(branch) {
      const answer = await client
        .request("GET /repos/{owner}/{repo}/branches/{branch}", { ...at, branch })
        .catch(fallbackOn([404], null));
      return answer !== null && z.object({ protected: z.boolean() }).parse(answer.data).protected;
    },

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
