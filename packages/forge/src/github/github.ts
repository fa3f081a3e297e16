import type { ForgeKind } from "../forge-kind";
import { ownerOfToken } from "./app";
import { EVENTS, readDelivery } from "./deliveries";
import { githubForge } from "./github-forge";
import { remedyForPush } from "./permissions";
import { apiUrlOf, GITHUB } from "./site";

export const github: ForgeKind = {
  words: GITHUB,
  hosts: ["github.com"],
  advice: {
    token:
      "Make it under Settings → Developer settings. A classic token needs the scopes repo and workflow. A fine-grained one needs Read and write on Contents, Pull requests, Issues, Commit statuses and Workflows, and Read-only on Actions.",
    login: "On GitHub, make a token under Settings → Developer settings. It needs no permission.",
    webhook: "Add it in the repository, under Settings → Webhooks.",
  },
  // GitHub sends this one only to Apps.
  events: EVENTS.filter((event) => event !== "merge_group"),
  locate({ site, path }, apiUrl) {
    const repository = /(?:^|\/)([\w.-]+\/[\w.-]+)$/.exec(path)?.[1];
    const isHomePage = apiUrl === undefined || apiUrl === site;
    return repository ? { repository, apiUrl: isHomePage ? apiUrlOf(site) : apiUrl } : null;
  },
  open: (site, repository, token) => githubForge(site, repository, { token }),
  ownerOfToken,
  remedyForPush,
  readDelivery,
};
