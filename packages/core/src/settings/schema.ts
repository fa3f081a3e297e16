import { z } from "zod";
import { LIMITS } from "../limits";
import { isBranchName } from "../tasks/branch-name";
import { lineInput } from "../text/inputs";
import { EFFORTS, HARNESSES } from "./agents";

const choice = <const T extends readonly [string, ...string[]]>(values: T) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(values, `use one of ${values.join(", ")}`));

export const effortSchema = choice(EFFORTS);

/** It becomes an argument of the agent's program, so it may not look like a flag. */
export const modelSchema = lineInput(LIMITS.nameChars).regex(/^\w\S*$/, "this is not a model's name");

const COMMAND_FORM = 'give the program and its arguments as a list, such as ["node", "agent.mjs"]';

export const profileSchema = z.object({
  harness: choice(HARNESSES).default("claude-code"),
  description: lineInput(LIMITS.goalChars).optional(),
  model: modelSchema.optional(),
  effort: effortSchema.optional(),
  command: z
    .array(z.string(COMMAND_FORM).regex(/^[^\0]*$/, "an argument cannot hold a NUL"), COMMAND_FORM)
    .default([]),
});

export const sectionSchemas = {
  agent: z.object({
    agent_id: lineInput(LIMITS.nameChars).default("claude-code"),
    effort: effortSchema.default("medium"),
  }),
  git: z.object({
    default_branch_prefix: z
      .string()
      .trim()
      .max(LIMITS.nameChars)
      .overwrite((prefix) => prefix.replace(/\/+$/, ""))
      .refine((prefix) => prefix === "" || isBranchName(prefix), "git does not allow this in a branch's name")
      .default("lazy"),
  }),
};

const profileName = z.string().regex(/^[\w.-]{1,100}$/, "name a profile with letters, digits, - and _");

export const settingsSchema = z
  .object({
    agent: sectionSchemas.agent.prefault({}),
    git: sectionSchemas.git.prefault({}),
    agents: z.record(profileName, profileSchema).default({}),
  })
  .superRefine(({ agent, agents }, context) => {
    for (const [name, profile] of Object.entries(agents)) {
      if (profile.harness === "command" && !profile.command[0]) {
        context.addIssue({ code: "custom", path: ["agents", name, "command"], message: COMMAND_FORM });
      }
    }
    if (agent.agent_id !== "claude-code" && !Object.hasOwn(agents, agent.agent_id)) {
      const message = `add an [agents.${agent.agent_id}] section, or name a profile that has one`;
      context.addIssue({ code: "custom", path: ["agent", "agent_id"], message });
    }
  });

export type Settings = z.infer<typeof settingsSchema>;
