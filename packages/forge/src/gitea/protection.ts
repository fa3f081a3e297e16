import { GATE_NAME, type Requirement } from "@lazy/core/forge/facts";
import { z } from "zod";
import { fallbackOn } from "../http/failures";
import { line } from "../http/shapes";
import { latestStatuses } from "./checks";
import type { Client } from "./client";
import { listReviews } from "./comments";

// A branch's rules, as far as an account that is no admin can read them.

const branchShape = z
  .object({
    protected: z.boolean(),
    user_can_merge: z.boolean(),
    required_approvals: z.number(),
    enable_status_check: z.boolean(),
    status_check_contexts: z.array(line).nullable(),
  })
  .transform(({ enable_status_check, status_check_contexts, ...branch }) => ({
    ...branch,
    requiredChecks: enable_status_check ? (status_check_contexts ?? []) : [],
  }));

export function readBranch({ read }: Client, branch: string): Promise<z.infer<typeof branchShape> | null> {
  return read(branchShape, "GET {repo}/branches/{branch}", { branch }).catch(fallbackOn([404], null));
}

/** `*` stands for any text. A tenant's server gives the pattern, so no regular expression is made of it. */
export function matches(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.slice(at).endsWith(last);
}

/** A wider pattern, such as `*`, waits for CI, and Lazy's status must not be what satisfies it. */
export async function requiresGate(client: Client, branch: string): Promise<boolean> {
  const required = (await readBranch(client, branch))?.requiredChecks ?? [];
  return required.some((pattern) => pattern.startsWith("lazy") && matches(pattern, GATE_NAME));
}

/** What the target's rules still want of a pull request. Gitea itself says so only when it refuses the merge. */
export async function unmetRules(
  client: Client,
  pull: { number: number; head: string; target: string },
): Promise<Requirement[]> {
  const rules = await readBranch(client, pull.target);
  // Patterns with more than `*` are left to Gitea.
  const patterns = (rules?.requiredChecks ?? []).filter((pattern) => !/[?[{\\]/.test(pattern));
  const statuses = patterns.length ? await latestStatuses(client, pull.head) : [];
  const checks = patterns.filter((pattern) => {
    const found = statuses.filter(({ context }) => matches(pattern, context));
    return !found.length || found.some(({ status }) => status !== "success" && status !== "skipped");
  });
  const wanted = rules?.required_approvals ?? 0;
  const reviews = wanted ? await listReviews(client, pull.number) : [];
  const given = reviews.filter(
    ({ state, official, dismissed }) => state === "APPROVED" && official && !dismissed,
  );
  return [
    ...checks.map((name) => ({ kind: "check", name }) as const),
    ...(given.length < wanted ? [{ kind: "review" } as const] : []),
  ];
}
