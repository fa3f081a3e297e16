import type { ForgeWords } from "@lazy/core/forge/words";
import type { Forge } from "../forge";
import type { ForgeKind, Site } from "../forge-kind";
import { withErrorsMapped, withForgeErrors } from "../http/failures";
import { checkCalls } from "./checks";
import { createClient } from "./client";
import { commentCalls } from "./comments";
import { readDelivery } from "./deliveries";
import { issueCalls } from "./issues";
import { missingPermissions } from "./permissions";
import { readBranch, requiresGate } from "./protection";
import { pullCalls } from "./pulls";
import { account, repositoryShape } from "./shapes";
import { mayWrite } from "./writers";

const GITEA: ForgeWords = { name: "Gitea", pull: "pull request", mark: "#" };

function open(site: Site, name: string, token: string): Forge {
  const client = createClient(site, token, name);
  return withErrorsMapped(GITEA, {
    async repository() {
      const { id, full_name, clone_url, html_url } = await client.read(repositoryShape, "GET {repo}");
      return { id, name: full_name, cloneUrl: clone_url, webUrl: html_url };
    },
    missingPermissions: () => missingPermissions(client),
    gitToken: async () => token,
    isProtected: async (branch) => (await readBranch(client, branch))?.protected ?? false,
    requiresGate: (branch) => requiresGate(client, branch),
    mayWrite: (author) => mayWrite(client, author),
    ...pullCalls(client),
    ...commentCalls(client),
    ...issueCalls(client, name.split("/")[0] ?? ""),
    ...checkCalls(client, site.apiUrl),
  });
}

/** Forgejo has the same API. */
export const gitea: ForgeKind = {
  words: GITEA,
  hosts: ["gitea.com", "codeberg.org"],
  advice: {
    token:
      "On Gitea, make a token under Settings → Applications, with write for repository and issue, and read for user and organization. Its account needs write access.",
    login: "On Gitea, make a token under Settings → Applications, with read for user.",
    webhook: "Add it in the repository, under Settings → Webhooks, with the type Gitea.",
  },
  events: [
    "Issues",
    "Issue Comment",
    "Pull Request",
    "Pull Request Comment",
    "Pull Request Reviewed",
    "Pull Request Synchronized",
    "Statuses",
  ],
  // Gitea may be served under a path, which then comes before the owner.
  locate({ site, path }, apiUrl) {
    const [, root = "", repository] = /^(?:(.*)\/)?(\w[\w.-]*\/(?!\.\.?$)[\w.-]+)$/.exec(path) ?? [];
    const home = apiUrl?.replace(/\/api(\/v1)?$/, "") ?? (root ? `${site}/${root}` : site);
    return repository ? { repository, apiUrl: `${home}/api/v1` } : null;
  },
  open,
  ownerOfToken: (site, token) =>
    withForgeErrors(GITEA.name, () => createClient(site, token).read(account, "GET /user")),
  readDelivery,
};
