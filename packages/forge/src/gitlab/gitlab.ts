import type { ForgeKind } from "../forge-kind";
import { withErrorsMapped, withForgeErrors } from "../http/failures";
import { accessCalls } from "./access";
import { checkCalls } from "./checks";
import { createApi, createClient } from "./client";
import { commentCalls } from "./comments";
import { EVENTS, readDelivery } from "./deliveries";
import { gateCalls } from "./gate";
import { issueCalls } from "./issues";
import { mergeCalls } from "./merge";
import { pullCalls } from "./pulls";
import { account } from "./shapes";
import { GITLAB, locate } from "./site";

export const gitlab: ForgeKind = {
  words: GITLAB,
  hosts: ["gitlab.com", "altssh.gitlab.com"],
  advice: {
    token:
      "Make a project, group or personal access token with the scope api. It needs the Developer role, or Maintainer to merge into a protected branch.",
    login:
      "Make a personal access token under Edit profile → Access tokens. It needs only the scope read_user.",
    webhook: "Add it in the project, under Settings → Webhooks, with the secret as its Secret token.",
  },
  events: EVENTS,
  locate,

  open(site, repository, token) {
    const client = createClient(site, repository, token);
    return withErrorsMapped(GITLAB, {
      gitToken: async () => token,
      async repository() {
        const { id, path_with_namespace, http_url_to_repo, web_url } = await client.project();
        return { id, name: path_with_namespace, cloneUrl: http_url_to_repo, webUrl: web_url };
      },
      ...accessCalls(client),
      ...pullCalls(client),
      ...mergeCalls(client),
      ...commentCalls(client),
      ...issueCalls(client),
      ...checkCalls(client),
      ...gateCalls(client),
    });
  },

  ownerOfToken: (site, token) =>
    withForgeErrors(GITLAB.name, async () =>
      account.parse(await createApi(site, token).users.showCurrentUser()),
    ),

  readDelivery,
};
