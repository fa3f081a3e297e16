import type { Grant } from "./app";
import type { HostedRepository } from "./repository";

// What a token may do. A classic one has `scopes`; a fine-grained one and an installation's have `permissions`.

/** All that Lazy can use of what a fine-grained token can be given, which has nothing for checks. */
export const FINE_GRAINED = {
  actions: "read",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "write",
  workflows: "write",
};

/** The first match counts. Any one of its permissions will do. */
const NEEDS: [RegExp, string[]][] = [
  [/check-runs/, ["checks"]],
  [/\/actions\//, ["actions"]],
  [/\/statuses/, ["statuses"]],
  [/\/git\/|\/merge$|\{repo\}\/branches/, ["contents"]],
  [/\/pulls/, ["pull_requests"]],
  [/\/issues.*\/comments/, ["issues", "pull_requests"]],
  [/\/issues/, ["issues"]],
];

export function mayCall({ permissions, login }: Grant, repo: HostedRepository, route: string): boolean {
  const isRead = route.startsWith("GET ");
  if (!isRead && repo.readers.has(login)) return false;
  const needs = NEEDS.find(([pattern]) => pattern.test(route))?.[1];
  if (!permissions || !needs) return true;
  return needs.some((name) => permissions[name] === "write" || (isRead && permissions[name]));
}

/** GitHub's words, if the token may not push a change to a workflow. */
export function workflowRefusal({ scopes, permissions, repositories }: Grant, path: string): string | null {
  if (scopes?.includes("workflow") ?? (!permissions || permissions.workflows)) return null;
  const [who, what] = repositories
    ? ["GitHub App", "`workflows` permission"]
    : ["Personal Access Token", "`workflow` scope"];
  return `refusing to allow a ${who} to create or update workflow \`${path}\` without ${what}`;
}
