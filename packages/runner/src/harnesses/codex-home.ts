import type { AgentLogin } from "@lazy/core/runner/assignment";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import { WORKSPACE } from "../box";
import { CODEX_HOOK_URL } from "../gateway/codex-hook-route";
import { type Guidance, skillLinks, withGuidance } from "./guidance";
import type { StepInput } from "./harness";
import type { HomeFiles } from "./home-files";
import { type OfferedServer, offeredServers } from "./mcp-servers";
import { loginOf, MODEL_VARIABLES, proxiesForCommands } from "./model-access";
import { LONGEST_TOOL_CALL_MS } from "./tool-calls";

/** Indexes of the conversation's files. They are rebuilt in each step, as the files may have been replaced. */
const INDEXES = ".codex/indexes";

/** A project that is not listed has its AGENTS.md read and its settings ignored. "untrusted" would drop both. */
const TRUSTED = `[projects."${WORKSPACE}"]\ntrust_level = "trusted"`;

/** Codex takes no list of the tools to offer. So these are turned off, and a test holds the rest to a list. */
const UNUSED_TOOLS = `[agents]
enabled = false

[tools.experimental_request_user_input]
enabled = false

[features]
plugins = false
apps = false
goals = false
image_generation = false
sleep_tool = false`;

/** The project's Node runs this, and may be too old to have `fetch`. */
const NOTES_HOOK = `node -e 'process.stdin.pipe(require("http").request("${CODEX_HOOK_URL}", { method: "POST" }, (answer) => answer.pipe(process.stdout)))'`;

/** With no address, Codex takes the one that goes with its login. */
function provider(login: AgentLogin | undefined): string {
  return login
    ? 'name = "OpenAI, with your login"\nrequires_openai_auth = true'
    : `name = "Lazy's gateway"\nbase_url = "${MODEL_VARIABLES.openai.OPENAI_BASE_URL}"\nenv_key = "OPENAI_API_KEY"`;
}

function serverTable({ name, url }: OfferedServer): string {
  return `[mcp_servers.${name}]
url = "${url}"
required = true
startup_timeout_sec = 300
tool_timeout_sec = ${LONGEST_TOOL_CALL_MS / 1000}
# As plain tools: they are in the first request, and the model need not poll a call that waits.
omit_tools_from = ["deferred", "code_mode"]
`;
}

function configuration({ assignment, env }: StepInput): string {
  const { agent, sandbox, model } = assignment;
  const login = loginOf(model);
  const proxies = login ? proxiesForCommands(login, env) : [];
  return `model_provider = "lazy"
model_reasoning_effort = "${agent.effort}"
sqlite_home = "${SANDBOX_HOME}/${INDEXES}"
project_doc_max_bytes = ${2 ** 22}
allow_login_shell = false
check_for_update_on_startup = false
web_search = "${sandbox.allow_web_search ? "live" : "disabled"}"

[model_providers.lazy]
${provider(login)}
# Only retries of the stream are announced. Ten of them take about three minutes.
request_max_retries = 0
stream_max_retries = 10

${offeredServers(assignment).map(serverTable).join("\n")}
[shell_environment_policy.set]
${proxies.map(([name, value]) => `${name} = "${value}"`).join("\n")}

[analytics]
enabled = false

[skills.bundled]
enabled = false

${UNUSED_TOOLS}
hooks = true

[[hooks.PostToolUse]]
[[hooks.PostToolUse.hooks]]
type = "command"
command = ${JSON.stringify(NOTES_HOOK)}
additionalContextLimit = 0

${sandbox.trust_repo_agent_config ? TRUSTED : ""}
`;
}

/**
 * The system prompt goes in as the user's own AGENTS.md. Codex tells a resumed conversation when that has
 * changed, and ignores a change of `developer_instructions`.
 */
export function codexHome(input: StepInput, guidance: Guidance): HomeFiles {
  const { assignment, step } = input;
  const root = guidance.root.filter(({ path }) => path !== "AGENTS.md");
  const skills = guidance.skills.filter(({ path }) => !path.startsWith(".agents/"));
  const login = loginOf(assignment.model);
  return {
    [INDEXES]: null,
    // A link, so that a login which Codex renews is renewed for the person too.
    ".codex/auth.json": login
      ? { linkTo: `${login.folder ?? `${login.home}/.codex`}/auth.json`, isFile: true }
      : null,
    ".codex/config.toml": configuration(input),
    ".codex/AGENTS.override.md": null,
    ".codex/AGENTS.md": withGuidance(step.system_prompt, { ...guidance, root, skills: [] }),
    ...skillLinks(".agents/skills", skills),
  };
}
