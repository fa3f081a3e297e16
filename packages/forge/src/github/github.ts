import type { ForgeKind } from "../forge-kind";
import { ownerOfToken } from "./app";
import { EVENTS, readDelivery } from "./deliveries";
import { githubForge } from "./github-forge";
import { apiUrlOf, GITHUB } from "./site";

export const github: ForgeKind = {
  words: GITHUB,
  hosts: ["github.com"],
  advice: {
    token:
      "A token needs to write contents, pull requests, issues and commit statuses, and to read checks and actions.",
    login: "Make a token under Settings → Developer settings. It needs no permission.",
    webhook: "Add it in the repository, under Settings → Webhooks.",
  },
  events: EVENTS,
  locate({ site, path }, apiUrl) {
    const repository = /(?:^|\/)([\w.-]+\/[\w.-]+)$/.exec(path)?.[1];
    const isHomePage = apiUrl === undefined || apiUrl === site;
    return repository ? { repository, apiUrl: isHomePage ? apiUrlOf(site) : apiUrl } : null;
  },
  open: (site, repository, token) => githubForge(site, repository, { token }),
  ownerOfToken,
  readDelivery,
};
