import type { MissingPermission, Permission } from "@lazy/core/forge/permissions";
import { z } from "zod";
import { fallbackOn } from "../http/failures";
import type { Client } from "./client";
import { readBranch } from "./protection";
import { repositoryShape } from "./shapes";
import { seesAllWriters } from "./writers";

/** Gitea checks permission before it reads a request, so an empty write tests it and changes nothing. */
function isAllowed({ send }: Client, route: string): Promise<boolean> {
  return send(route)
    .then(() => true, fallbackOn([404, 422], true))
    .catch(fallbackOn([403], false));
}

export async function missingPermissions(client: Client): Promise<MissingPermission[]> {
  const repository = await client.read(repositoryShape, "GET {repo}");
  const { permissions, default_branch } = repository;
  const missing: MissingPermission[] = [];
  const add = (remedy: string, ...lost: Permission[]) =>
    missing.push(...lost.map((permission) => ({ permission, remedy })));

  if (!permissions.push) add("Give the token's account write access to the repository.", "push", "gate");
  else if (!(await isAllowed(client, "POST {repo}/pulls")))
    add("Give the token the scope write:repository.", "push", "pulls", "gate");
  else if (!repository.has_pull_requests) add("Turn on pull requests in the repository's settings.", "pulls");
  else if ((await readBranch(client, default_branch))?.user_can_merge === false)
    add(`Add the token's account to those who may merge into ${default_branch}.`, "merge");

  if (!(await isAllowed(client, "POST {repo}/issues/0/comments")))
    add("Give the token the scope write:issue.", "comments");
  if (!(await isAllowed(client, "GET {repo}/issues/0")))
    add("Give the token the scope write:issue.", "issues");
  else if (!repository.has_issues || repository.external_tracker)
    add("Turn on Gitea's own issues in the repository's settings.", "issues");

  // Only the list of runs leads to a job's log, and Gitea 1.25 keeps that list for owners.
  const workflows = await client
    .read(z.object({ total_count: z.number() }), "GET {repo}/actions/workflows")
    .catch(fallbackOn([403, 404], null));
  if (workflows?.total_count && !(await isAllowed(client, "GET {repo}/actions/runs?limit=1")))
    add(
      "Put the token's account in a team with administrator access to the repository, or use its owner's token.",
      "logs",
    );

  if (!(await seesAllWriters(client)))
    add(
      "Some teams of this repository may only read it. Add the token's account to each of its teams, or to the organisation's owners, and give the token the scope read:organization.",
      "writers",
    );
  return missing;
}
