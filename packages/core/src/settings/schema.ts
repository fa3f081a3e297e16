import { z } from "zod";
import { LANDINGS } from "../accept/landing-reasons";
import { isHostPattern } from "../access/allowed-hosts";
import { LIMITS } from "../limits";
import { MODEL_PROTOCOLS } from "../models/protocols";
import { gateSchema, modeSchema, USUAL_REVIEW } from "../review/choices";
import { isBranchName } from "../tasks/branch-name";
import { TASK_TYPES } from "../tasks/views";
import { emailInput, lineInput } from "../text/inputs";
import { TOOL_NAME, VERSION } from "../tools/tool";
import { CREDENTIALS, HARNESSES, RUNNERS } from "./agents";
import { SERVER_NAME, SERVER_NAME_FORM, serverAddress, serverCommand } from "./mcp-values";
import { PACKAGE_REGISTRIES } from "./package-registries";
import { SERVICE_NAME } from "./service-name";
import { TOOL_HOSTS } from "./tool-hosts";
import {
  argument,
  choice,
  dollars,
  effortSchema,
  endpointSchema,
  flag,
  isWebAddress,
  modelSchema,
  shellCommand,
  webAddress,
  whole,
} from "./values";

// Each setting's type, default and help. The form and the reference page are both made from this file.

/**
 * A `guarded` setting directs a credential, widens the network or names the system, so a repository cannot
 * set it.
 */
export type Traits = { guarded?: true; zeroIsNoLimit?: true };

const key = <Schema extends z.ZodType>(schema: Schema, description: string, traits: Traits = {}): Schema =>
  schema.meta({ description, ...traits });

const guarded = { guarded: true } as const;
const noLimit = { zeroIsNoLimit: true } as const;
const count = whole(0, 1_000_000);
const LONGEST_LIST = `the limit is ${LIMITS.listEntries} entries`;
const TOOL_VERSION = 'give a version in quotes, such as "22", "latest" or "system"';
const hosts = z
  .array(
    z.string().trim().toLowerCase().refine(isHostPattern, "write host, *.host, or either with :port"),
    'give a list, such as ["example.com"]',
  )
  .max(LIMITS.listEntries, LONGEST_LIST);
const profileName = lineInput(LIMITS.nameChars);
const hook = (when: string) => key(shellCommand.optional(), `A shell command that runs ${when}.`);
const timeout = (name: string, seconds: number) =>
  key(whole(0, 86_400).default(seconds), `Seconds that \`${name}\` may take; 0 is no limit.`, noLimit);

export const COMMAND_FORM = 'give the program and its arguments as a list, such as ["node", "agent.mjs"]';

export const profileSchema = z.object({
  harness: key(choice(HARNESSES).default("claude-code"), "The adapter that runs the agent."),
  description: key(lineInput(LIMITS.goalChars).optional(), "Shown wherever an agent is chosen."),
  model: key(modelSchema.optional(), "The model, if not the harness's own choice."),
  effort: key(effortSchema.optional(), "How hard the model thinks, if not `agent.effort`."),
  command: key(
    z.array(argument(COMMAND_FORM), COMMAND_FORM).max(LIMITS.listEntries, LONGEST_LIST).default([]),
    "For `acp` and `command`: the program and its arguments.",
  ),
  credential: key(
    choice(CREDENTIALS).optional(),
    "Which provider's key it spends. `acp` takes `anthropic` unless told, and `command` none.",
    guarded,
  ),
  endpoint: key(endpointSchema.optional(), "The model API's URL, if not the key's own.", guarded),
  protocol: key(
    choice(MODEL_PROTOCOLS).optional(),
    "What that API speaks, if not what the key's does.",
    guarded,
  ),
  runner: key(
    choice(RUNNERS).default("hosted"),
    "Where its turns run: on the install's workers, or on a member's own machine.",
  ),
});

/** An unknown key is a fault, because it may be a credential, which would stay in the history. */
export const serverSchema = z
  .strictObject(
    {
      url: key(serverAddress.optional(), "The address of a remote MCP server, for Streamable HTTP.", guarded),
      command: key(
        serverCommand.optional(),
        "In place of `url`: a shell command, or a program and its arguments, that runs the server in the sandbox.",
        guarded,
      ),
      start_timeout: key(whole(1, 600).default(60), "Seconds in which it must list its tools.", guarded),
      call_timeout: key(whole(1, 86_400).default(600), "Seconds that one call may take.", guarded),
    },
    "a server takes only url or command, start_timeout and call_timeout. Put arguments in command, variables in Settings → Environment, and a credential in Settings → MCP servers",
  )
  .refine(({ url, command }) => !url !== !command, "give either a url or a command");

export const SECTIONS = {
  agent: z.object({
    agent_id: key(profileName.default("claude-code"), "The profile of tasks that choose none."),
    by_type: key(
      z.partialRecord(z.enum(TASK_TYPES), profileName, `use the types ${TASK_TYPES.join(", ")}`).default({}),
      "A profile for each type of task, ahead of `agent_id`.",
    ),
    effort: key(effortSchema.default("medium"), "How hard the model thinks."),
    watchdog_output_timeout_ms: key(
      whole(0, 2_000_000_000).default(1_800_000),
      "How long an agent may go without completing a step; 0 is for ever.",
      noLimit,
    ),
  }),
  limits: z.object({
    max_turns_without_human: key(
      count.default(10),
      "Turns in a row that agents or the builder may start on one task; 0 is no limit.",
      noLimit,
    ),
    max_usd_without_human: key(
      dollars.default(250),
      "US dollars that a top-level task with its subtasks may spend since a person last acted on one of them. Each subtask that a person made or approved adds a tenth; 0 is no limit.",
      noLimit,
    ),
    max_tasks_without_human: key(
      count.default(200),
      "Subtasks that agents or the builder may create under one top-level task since a person last acted on it or one of them; 0 is no limit. It does not limit how many run at once.",
      noLimit,
    ),
    max_task_usd: key(
      dollars.default(0),
      "US dollars that a task with all its subtasks may spend on models; 0 is no limit.",
      noLimit,
    ),
    max_daily_usd: key(
      dollars.default(0),
      "US dollars that the project may spend on models in a day (UTC); 0 is no limit.",
      noLimit,
    ),
  }),
  review: z.object({
    mode: key(
      modeSchema.default(USUAL_REVIEW.mode),
      "Who reviews work that is declared done: nobody, its author, or a second agent.",
    ),
    gate: key(
      gateSchema.default(USUAL_REVIEW.gate),
      "Which reviews can hold an accept: none, separate ones, or self-reviews too.",
    ),
    auto_fix: key(
      flag.default(USUAL_REVIEW.auto_fix),
      "Send a separate review's findings to the author, for two rounds at most.",
    ),
    review_effort: key(
      effortSchema.optional(),
      "How hard the model thinks in a review. If left out, a separate review takes `high`, and a self-review keeps its turn's effort and so its prompt cache.",
    ),
  }),
  permissions: z.object({
    protected: key(
      z
        .array(lineInput(LIMITS.addressChars), 'give a list, such as ["migrations/"]')
        .max(LIMITS.listEntries, LONGEST_LIST)
        .default([]),
      "Paths, written as in .gitignore, that a task may change or delete only with a person's approval.",
    ),
  }),
  cluster: z.object({
    max_child_fix_rounds: key(
      count.default(3),
      "How often a driver may send one child back; 0 is no limit.",
      noLimit,
    ),
  }),
  daemon: z.object({
    auto_resume: key(flag.default(true), "Resume a turn that was cut off."),
    auto_react_comments: key(flag.default(true), "Start a turn for comments on the pull request."),
    auto_react_ci: key(flag.default(true), "Start a turn for checks that fail on the pull request."),
    auto_react_max_retries: key(count.default(3), "Automatic turns on one task, for each trigger."),
    max_auto_turns: key(count.default(10), "Automatic turns on one task, all triggers together."),
    auto_react_daily_budget: key(
      count.default(50),
      "Automatic turns in the project each day (UTC), not counting those after a crash.",
    ),
    auto_react_backoff: key(
      choice(["exponential", "linear", "none"]).default("exponential"),
      "The wait before a trigger's repeats: 0, 1, 5, 25 and then 60 minutes; 0, 1, 2, 3 minutes and on; or none.",
    ),
  }),
  automation: z.object({
    tools: key(
      z
        .record(
          z.string().regex(TOOL_NAME),
          z.string(TOOL_VERSION).trim().regex(VERSION, TOOL_VERSION),
          'give each as mise names it, with a version, as in { node = "22", "npm:prettier" = "3" }',
        )
        .refine((tools) => Object.keys(tools).length <= LIMITS.tools, `the limit is ${LIMITS.tools}`)
        .default({}),
      "Tools to install with mise, beside or in place of those that the repository's version files pin.",
    ),
    install: hook("on the lock files and manifests alone, and whose result is kept as a snapshot"),
    install_inputs: key(
      z
        .array(lineInput(LIMITS.addressChars), 'give a list, such as ["scripts/postinstall.js", "vendor/"]')
        .max(LIMITS.listEntries, LONGEST_LIST)
        .default([]),
      "Further paths, written as in .gitignore, that `install` needs to see.",
    ),
    install_timeout: timeout("install", 1200),
    setup: hook("in a new worktree, and again when a lock file changes"),
    setup_timeout: timeout("setup", 1200),
    services: key(
      z
        .record(
          z.string().regex(/^(?!localhost$)[a-z][a-z0-9-]{0,62}$/),
          shellCommand.min(1, "give the command that runs it"),
          'give each a host name and a command, as in { db = "postgres -D data" }',
        )
        .refine(
          (services) => Object.keys(services).length <= LIMITS.services,
          `the limit is ${LIMITS.services}`,
        )
        .default({}),
      "Shell commands that keep running through a turn, each reached at its name.",
    ),
    pre_turn: hook("before the agent, in each turn that may write"),
    pre_turn_timeout: timeout("pre_turn", 300),
    post_turn: hook("after the agent has completed such a turn"),
    post_turn_timeout: timeout("post_turn", 300),
    accept_check: hook("on a task's merge with its target: after a final, on request, and before it lands"),
    accept_check_timeout: timeout("accept_check", 1800),
  }),
  serve: z.object({
    services: key(
      z
        .record(
          z.string().regex(SERVICE_NAME),
          whole(1, 65_535),
          "give each a name of up to 30 characters and a port, as in { web = 3000 }",
        )
        .refine(
          (services) => Object.keys(services).length <= LIMITS.services,
          `the limit is ${LIMITS.services}`,
        )
        .default({}),
      "The ports that members can open in their browser, each under a name.",
    ),
    start_services_cmd: hook("for as long as a preview is in use, and listens on those ports"),
  }),
  forge: z.object({
    allow_bots: key(
      z
        .array(lineInput(LIMITS.nameChars), 'give a list, such as ["renovate[bot]"]')
        .max(LIMITS.listEntries, LONGEST_LIST)
        .default([]),
      "The bots whose comments on a pull request reach the agent.",
    ),
    auto_submit: key(flag.default(false), "Open a draft pull request when a top-level task is final."),
  }),
  git: z.object({
    default_branch_prefix: key(
      z
        .string()
        .trim()
        .max(LIMITS.nameChars)
        .overwrite((prefix) => prefix.replace(/\/+$/, ""))
        .refine(
          (prefix) => prefix === "" || isBranchName(prefix),
          "git does not allow this in a branch's name",
        )
        .default("lazy"),
      "What task branches begin with. Changing it renames none.",
    ),
    landing: key(
      z.enum(LANDINGS, "use squash or merge").default("squash"),
      "`squash` lands a task as one commit. `merge` lands a merge commit over its commits, which for a cluster are one per child.",
    ),
    sign: key(
      flag.default(false),
      "Sign the commits that Lazy lands and pushes, with the project's own SSH key.",
    ),
  }),
  sandbox: z.object({
    allow_hosts: key(
      hosts.default(PACKAGE_REGISTRIES),
      "The hosts that a sandbox may reach. A list of your own replaces the common package registries.",
      guarded,
    ),
    tool_hosts: key(
      hosts.default(TOOL_HOSTS),
      "The hosts that mise may reach to install tools, and no agent. A list of your own replaces the common download sites.",
      guarded,
    ),
    tool_mirrors: key(
      z
        .record(
          z.string().refine(isWebAddress),
          webAddress,
          'give the start of each address and its mirror, as in { "https://nodejs.org/dist" = "https://mirror.example.com/node" }',
        )
        .refine((mirrors) => Object.keys(mirrors).length <= LIMITS.tools, `the limit is ${LIMITS.tools}`)
        .default({}),
      "Addresses that mise downloads from in place of others. Their hosts belong in `tool_hosts`.",
      guarded,
    ),
    image: key(
      lineInput(LIMITS.addressChars)
        .regex(/^[a-z0-9][\w.:/@-]*$/, "this is not an image's name")
        .optional(),
      "The container image, where runners use Docker or Podman.",
      guarded,
    ),
    memory_mb: key(
      whole(256, 1024 * 1024).optional(),
      "Memory for one sandbox, if less than the runner's limit.",
      guarded,
    ),
    cpus: key(
      z.number("use a number of cores").min(0.1).max(1024).optional(),
      "Cores for one container, if fewer than the runner's limit.",
      guarded,
    ),
    allow_web_search: key(
      flag.default(false),
      "Let agents use the tools with which the model's provider searches and reads the web. These pass by `allow_hosts`.",
      guarded,
    ),
    trust_repo_agent_config: key(
      flag.default(false),
      "Run the repository's own agent hooks and MCP servers.",
      guarded,
    ),
  }),
  identity: z.object({
    name: key(
      lineInput(LIMITS.nameChars).default("Lazy"),
      "The author of work that nobody asked for.",
      guarded,
    ),
    email: key(emailInput.default("lazy@localhost"), "That author's address.", guarded),
  }),
};

/** A section that is left out has all its defaults. */
const optionalSections = Object.fromEntries(
  Object.entries<z.ZodObject>(SECTIONS).map(([name, section]) => [name, section.prefault({})]),
) as { [Name in keyof typeof SECTIONS]: z.ZodPrefault<(typeof SECTIONS)[Name]> };

export const settingsSchema = z.object({
  ...optionalSections,
  agents: z
    .record(
      z.string().regex(/^[\w.-]{1,100}$/),
      profileSchema,
      "name a profile with letters, digits, - and _",
    )
    .default({}),
  mcp: z
    .record(z.string().regex(SERVER_NAME), serverSchema, SERVER_NAME_FORM)
    .refine(
      (servers) => Object.keys(servers).length <= LIMITS.mcpServers,
      `the limit is ${LIMITS.mcpServers}`,
    )
    .default({}),
});

export type Settings = z.infer<typeof settingsSchema>;

/** The lowest layer, together with the defaults above. */
export const BUILT_IN = {
  agents: {
    "claude-code": { harness: "claude-code", description: "Claude Code" },
    codex: { harness: "codex", description: "Codex" },
  },
};
