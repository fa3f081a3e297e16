import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { isOpencode } from "@lazy/core/settings/agents";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import { Failure } from "../run/outcomes";
import type { HomeFiles } from "./home-files";
import { offeredServers } from "./mcp-servers";
import { MODEL_VARIABLES, providerOf } from "./model-access";
import { opencodeProvider } from "./opencode-provider";
import { LONGEST_TOOL_CALL_MS, longestCommandMs } from "./tool-calls";

// The protocol says nothing of where an agent keeps its sessions, finds its model or takes its settings from.
// What Lazy knows of particular agents is here. A profile's command may be a wrapper, so the
// folders and variables are given to every agent.

export const CONVERSATION_FOLDER = ".lazy/conversation";
export const CONVERSATION_PATH = `${SANDBOX_HOME}/${CONVERSATION_FOLDER}`;

const SESSION_FOLDERS = {
  opencode: ".local/share/opencode",
  gemini: ".gemini/tmp",
  claude: ".claude/projects",
  codex: ".codex/sessions",
};

/** Links each agent's session folder into the folder that is saved. */
export const SESSION_LINKS: HomeFiles = Object.fromEntries(
  Object.entries(SESSION_FOLDERS).map(([name, path]) => [path, { linkTo: `${CONVERSATION_PATH}/${name}` }]),
);

/** All of opencode's own tools that an agent gets. `edit` stands for each tool that writes a file. */
const OPENCODE_TOOLS = ["bash", "edit", "glob", "grep", "read", "skill", "task", "todowrite", "webfetch"];

/** opencode offers no tool that is denied. The last rule that matches counts. */
function opencodePermissions(assignment: TurnAssignment): Record<string, string> {
  // An MCP server's tools begin with its name.
  const servers = offeredServers(assignment);
  const allowed = [
    ...OPENCODE_TOOLS,
    ...servers.map(({ name }) => `${name}_*`),
    "external_directory",
    "doom_loop",
  ];
  return { "*": "deny", ...Object.fromEntries(allowed.map((name) => [name, "allow"])) };
}

function opencodeVariables(assignment: TurnAssignment): Record<string, string> {
  const settings = {
    ...opencodeProvider(assignment),
    // A copy of the worktree would be saved with the conversation, and a title would cost a request.
    snapshot: false,
    agent: { title: { disable: true } },
    // A trusted repository has rules and tools of its own, which these would override.
    ...(!assignment.sandbox.trust_repo_agent_config && { permission: opencodePermissions(assignment) }),
    experimental: { mcp_timeout: LONGEST_TOOL_CALL_MS },
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(longestCommandMs(assignment)),
    ...(!assignment.sandbox.trust_repo_agent_config && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
  };
}

const FIND_OPENCODE_PLUGINS = `find -L .opencode/plugin .opencode/plugins -maxdepth 1 -name '*.[jt]s' 2> /dev/null
grep -lsE '"plugins?"' opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc; true`;

/** opencode runs a repository's plugins whatever its switches say, so the only way to stop them is not to start it. */
export async function refuseUntrustedPlugins(box: Box, { agent, sandbox }: TurnAssignment): Promise<void> {
  if (sandbox.trust_repo_agent_config || !isOpencode(agent)) return;
  const [found] = (await box.exec(["sh", "-c", FIND_OPENCODE_PLUGINS])).output.split("\n");
  if (!found) return;
  const detail = `opencode would run the repository's plugins (${found}), and cannot be told not to. To allow that, turn on sandbox.trust_repo_agent_config in Settings. Or choose another agent.`;
  throw new Failure("unsupported_repository", detail);
}

export function acpEnvironment(assignment: TurnAssignment): Record<string, string> {
  const provider = providerOf(assignment.model);
  return {
    LAZY_CONVERSATION_DIR: CONVERSATION_PATH,
    ...(provider && MODEL_VARIABLES[provider]),
    ...opencodeVariables(assignment),
  };
}
