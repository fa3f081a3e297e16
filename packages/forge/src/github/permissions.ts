import type { MissingPermission, Permission } from "@lazy/core/forge/permissions";
import { z } from "zod";
import { statusOf } from "../http/failures";
import { type Client, isNotPermitted, type Repo, UNCACHED } from "./client";
import { account } from "./shapes";

type Grant = { label: string; level: "read" | "write"; allows: Permission[] };

/** By the API's name, with the label that GitHub's forms give it. */
const GRANTS = {
  contents: { label: "Contents", level: "write", allows: ["push", "merge"] },
  workflows: { label: "Workflows", level: "write", allows: ["workflows"] },
  pull_requests: { label: "Pull requests", level: "write", allows: ["pulls", "comments"] },
  issues: { label: "Issues", level: "write", allows: ["issues"] },
  statuses: { label: "Commit statuses", level: "write", allows: ["gate"] },
  metadata: { label: "Metadata", level: "read", allows: ["writers"] },
  checks: { label: "Checks", level: "read", allows: ["checks"] },
  actions: { label: "Actions", level: "read", allows: ["logs"] },
  merge_queues: { label: "Merge queues", level: "read", allows: ["mergeGroups"] },
} satisfies Record<string, Grant>;

export const APP_PERMISSIONS = Object.fromEntries(
  Object.entries(GRANTS).map(([name, { level }]) => [name, level]),
);

const WRITES: Permission[] = ["push", "merge", "pulls", "gate", "writers"];
const NO_COMMIT = "1".repeat(40);

const named = ({ label, level }: Grant) => `${label}: ${level === "write" ? "Read and write" : "Read-only"}`;
const forToken = (grant: Grant) => `Give the token the repository permission ${named(grant)}.`;
const forApp = (grant: Grant) =>
  `Give the App the repository permission ${named(grant)}, and have the installation's owner accept it.`;
const lacking = (permissions: Permission[], remedy: string): MissingPermission[] =>
  permissions.map((permission) => ({ permission, remedy }));

/** An installation's token comes with the list of what it may do. */
export function missingFromApp(granted: Record<string, string | undefined>): MissingPermission[] {
  return Object.entries(GRANTS).flatMap(([name, grant]) =>
    [grant.level, "write"].includes(granted[name] ?? "") ? [] : lacking(grant.allows, forApp(grant)),
  );
}

const repositoryShape = z.object({
  private: z.boolean(),
  default_branch: z.string(),
  permissions: z.object({ push: z.boolean() }).optional(),
});

export async function missingFromToken(
  client: Client,
  at: Repo,
  isFineGrained: boolean,
): Promise<MissingPermission[]> {
  // A token's scopes can change while the body, and so its ETag, does not.
  const { data, headers } = await client.request("GET /repos/{owner}/{repo}", { ...at, headers: UNCACHED });
  const repository = repositoryShape.parse(data);
  // This is the role of the token's owner, which limits the token.
  if (repository.permissions?.push === false)
    return lacking(WRITES, "Give the token's owner the role Write on the repository.");
  const scopes = headers["x-oauth-scopes"]?.split(/,\s*/);
  if (isFineGrained || !scopes) return probe(client, at, repository.default_branch);
  const hasRepo = scopes.includes("repo") || (!repository.private && scopes.includes("public_repo"));
  return [
    ...lacking(hasRepo ? [] : [...WRITES, "comments", "issues"], "Give the token the scope repo."),
    ...lacking(scopes.includes("workflow") ? [] : ["workflows"], "Give the token the scope workflow."),
  ];
}

/**
 * Nothing lists a fine-grained token's permissions. GitHub checks them before a request's content, so a write that
 * cannot succeed gets 403 without the permission, and 422 with it.
 */
async function probe({ request }: Client, at: Repo, branch: string): Promise<MissingPermission[]> {
  const { login: username } = account.parse((await request("GET /user")).data);
  const one = { ...at, per_page: 1 };
  const tries: [Grant, () => Promise<unknown>][] = [
    [
      GRANTS.contents,
      () =>
        request("POST /repos/{owner}/{repo}/git/refs", {
          ...at,
          ref: "refs/heads/lazy-probe",
          sha: NO_COMMIT,
        }),
    ],
    [
      GRANTS.pull_requests,
      () => request("POST /repos/{owner}/{repo}/pulls", { ...at, title: "", head: branch, base: branch }),
    ],
    [GRANTS.issues, () => request("POST /repos/{owner}/{repo}/issues", { ...at, title: "" })],
    [
      GRANTS.statuses,
      () => request("POST /repos/{owner}/{repo}/statuses/{sha}", { ...at, sha: NO_COMMIT, state: "pending" }),
    ],
    [
      GRANTS.metadata,
      () => request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...at, username }),
    ],
    [{ ...GRANTS.actions, allows: ["checks"] }, () => request("GET /repos/{owner}/{repo}/actions/runs", one)],
  ];
  const missing: MissingPermission[] = [];
  for (const [grant, call] of tries)
    if (await isDenied(call())) missing.push(...lacking(grant.allows, forToken(grant)));
  if (await isDenied(request("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", { ...one, ref: branch })))
    missing.push({
      permission: "otherChecks",
      remedy:
        "No fine-grained token can read those. If you use any, connect with the App or a classic token.",
    });
  return [...missing, { permission: "workflows", remedy: forToken(GRANTS.workflows), isUntested: true }];
}

async function isDenied(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return false;
  } catch (error) {
    if (isNotPermitted(error) || statusOf(error) === 404) return true;
    // An empty repository, issues that are turned off, or the content that was meant to fail.
    if ([409, 410, 422].includes(statusOf(error) ?? 0)) return false;
    throw error;
  }
}

/** GitHub speaks of a scope even to a fine-grained token, which has none. */
export function remedyForPush(words: string): string | null {
  const who = /refusing to allow an? (.{1,30}) to create or update workflow/.exec(words)?.[1];
  if (!who) return null;
  return who === "GitHub App"
    ? forApp(GRANTS.workflows)
    : `Give a classic token the scope workflow, or a fine-grained one the permission ${named(GRANTS.workflows)}.`;
}
