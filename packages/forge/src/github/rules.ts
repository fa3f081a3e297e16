import { z } from "zod";
import { fallbackOn } from "../http/failures";
import { line } from "../http/shapes";
import type { Client, Repo } from "./client";

/** What anyone who can read the repository can learn of a branch's rulesets and classic protection over REST. */
export type BranchRules = {
  checks: string[];
  /** Each list limits the ways to merge. */
  methods: string[][];
  isLinear: boolean;
  needsSignatures: boolean;
  needsResolvedThreads: boolean;
};

const branchShape = z.object({
  protected: z.boolean(),
  protection: z
    .object({
      required_status_checks: z
        .object({ enforcement_level: z.string().optional(), contexts: z.array(line) })
        .optional(),
    })
    .optional(),
});

const ruleShape = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_status_checks: z.array(z.object({ context: line })).optional(),
      allowed_merge_methods: z.array(z.string()).optional(),
      required_review_thread_resolution: z.boolean().optional(),
    })
    .optional(),
});

/** Null unless the branch is protected, which a ruleset also makes it. */
export async function readProtected({ request }: Client, at: Repo, branch: string) {
  const answer = await request("GET /repos/{owner}/{repo}/branches/{branch}", { ...at, branch }).catch(
    fallbackOn([404], null),
  );
  const found = answer && branchShape.parse(answer.data);
  return found?.protected ? found : null;
}

/** Null for a branch with no rules. */
export async function readRules(client: Client, at: Repo, branch: string): Promise<BranchRules | null> {
  const found = await readProtected(client, at, branch);
  if (!found) return null;
  const classic = found.protection?.required_status_checks;
  // An older Enterprise Server has no rulesets.
  const listed = await client
    .paginate("GET /repos/{owner}/{repo}/rules/branches/{branch}", { ...at, branch, per_page: 100 })
    .catch(fallbackOn([404], []));
  const rules = z.array(ruleShape).parse(listed);
  const parameters = rules.flatMap((rule) => rule.parameters ?? []);
  const checks = [
    ...(classic && classic.enforcement_level !== "off" ? classic.contexts : []),
    ...parameters.flatMap((one) => one.required_status_checks ?? []).map(({ context }) => context),
  ];
  return {
    checks: [...new Set(checks)],
    methods: parameters.flatMap(({ allowed_merge_methods: some }) => (some?.length ? [some] : [])),
    isLinear: rules.some(({ type }) => type === "required_linear_history"),
    needsSignatures: rules.some(({ type }) => type === "required_signatures"),
    needsResolvedThreads: parameters.some((one) => one.required_review_thread_resolution),
  };
}
