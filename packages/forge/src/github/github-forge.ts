import { z } from "zod";
import type { Forge } from "../forge";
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
import { fallbackOn, withForgeErrors } from "./failures";
import { issueCalls } from "./issues";
import { pullListCalls } from "./list-pulls";
import { pullCalls } from "./pulls";
import * as shapes from "./shapes";
import { GITHUB, type Site } from "./site";

type Calls = Omit<Forge, "name">;

/** `name` is `owner/repository`. */
export function githubForge(site: Site, name: string, access: { token: string } | InstallationAuth): Forge {
  const tokens: TokenSource =
    "token" in access ? async () => access.token : installationTokenSource(site, access);
  const client = createClient(site, tokens);
  const [owner = "", repo = ""] = name.split("/");
  const at = { owner, repo };
  const calls = withErrorsMapped({
    gitToken: () => tokens("uncached"),
    ...repositoryCalls(client, at),
    ...pullCalls(client, at),
    ...pullListCalls(client, at),
    ...commentCalls(client, at),
    ...issueCalls(client, at),
    ...checkCalls(client, at),
  });
  return { name: GITHUB, ...calls };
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

function withErrorsMapped(forge: Calls): Calls {
  const calls: [string, (...args: never[]) => Promise<unknown>][] = Object.entries(forge);
  const wrapped = calls.map(([name, call]) => [
    name,
    (...args: never[]) => withForgeErrors(() => call(...args)),
  ]);
  return Object.fromEntries(wrapped) as Calls;
}
