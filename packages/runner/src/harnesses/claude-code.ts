import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { type ClaudeResult, readClaudeLine } from "./claude-code-events";
import { claudeHome } from "./claude-code-home";
import { openClaudeInput } from "./claude-code-input";
import { createLoginReader, loginEnvironment, loginFiles, OWN_PROVIDER } from "./claude-code-login";
import { bundledDidNotStart, crashed, mountBundled } from "./endings";
import { readGuidance } from "./guidance";
import type { HarnessAdapter, StepInput } from "./harness";
import { writeHomeFiles } from "./home-files";
import { offeredServers } from "./mcp-servers";
import { claudeVariables, loginOf, modelFor } from "./model-access";
import { createTail, jsonLines } from "./output";
import { LONGEST_TOOL_CALL_MS, longestCommandMs } from "./tool-calls";

const NAME = "Claude Code";
const PROGRAM = "/lazy/bin/claude";

/** No settings file can lead the CLI past the gateway, where there is no model to reach. */
const THROUGH_GATEWAY = { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1" };

const ENVIRONMENT = {
  CLAUDE_CODE_MAX_RETRIES: "10",
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: "1",
  // Each task has its own home, so a memory would serve no other, and its index would change the system prompt.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // The CLI would run `git status` around each shell command, for a diff that Lazy does not read.
  CLAUDE_CODE_BASH_EDIT_DIFF: "0",
  // The CLI would wait for a background task, such as a server that never ends. A shell's `&` still works.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // Lazy's tools are in the first request, and a call to one may wait for as long as it needs.
  ENABLE_TOOL_SEARCH: "false",
  MCP_TOOL_TIMEOUT: String(LONGEST_TOOL_CALL_MS),
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: "0",
};

/** All of the CLI's own tools that an agent gets, so that a new release adds none. */
const TOOLS = ["Agent", "Bash", "Edit", "NotebookEdit", "Read", "Skill", "Write"];

/** A skill can bring hooks of its own, so leaving out the repository's settings is not enough. */
const UNTRUSTED = ["--setting-sources=user", "--strict-mcp-config", '--settings={"disableAllHooks":true}'];
const TRUSTED = ["--setting-sources=user,project"];

function environment(assignment: TurnAssignment): Record<string, string> {
  const longest = String(longestCommandMs(assignment));
  return {
    ...ENVIRONMENT,
    BASH_DEFAULT_TIMEOUT_MS: longest,
    BASH_MAX_TIMEOUT_MS: longest,
    // A driver waits for its children for longer than the usual five minutes.
    ...(assignment.task.is_cluster && { ENABLE_PROMPT_CACHING_1H: "1" }),
  };
}

function commandLine({ assignment, conversationId, systemPromptFile }: StepInput): string[] {
  const model = modelFor(assignment);
  const isTrusted = assignment.sandbox.trust_repo_agent_config;
  const hasLogin = loginOf(assignment.model) !== undefined;
  const servers = offeredServers(assignment).map(({ name, url }) => [name, { type: "http", url }]);
  return [
    PROGRAM,
    "--print",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--permission-mode=bypassPermissions",
    ...(isTrusted ? TRUSTED : UNTRUSTED),
    ...(hasLogin ? ["--include-partial-messages"] : []),
    ...(hasLogin && isTrusted ? [`--settings=${JSON.stringify({ env: OWN_PROVIDER })}`] : []),
    `--tools=${[...TOOLS, ...(assignment.sandbox.allow_web_search ? ["WebSearch"] : [])]}`,
    `--mcp-config=${JSON.stringify({ mcpServers: Object.fromEntries(servers) })}`,
    `--append-system-prompt-file=${systemPromptFile}`,
    "--system-prompt-snapshot=off",
    `--effort=${assignment.agent.effort}`,
    ...(model ? [`--model=${model}`] : []),
    ...(conversationId ? [`--resume=${conversationId}`] : []),
  ];
}

export const claudeCode: HarnessAdapter = {
  conversationFolder: ".claude/projects",
  takesPictures: true,
  mounts: ({ claude }) => mountBundled(NAME, claude, PROGRAM),
  async begin(input) {
    const { assignment, box, step, notes, emit, onAnswer, onProgress, conversationId } = input;
    const argv = commandLine(input);
    const login = loginOf(assignment.model);
    await writeHomeFiles(box, {
      ...claudeHome(await readGuidance(box), assignment.sandbox.trust_repo_agent_config),
      ...(login && loginFiles(login, input.env)),
    });
    const readUsage = login && createLoginReader(input.direct);
    const toAgent = openClaudeInput({ text: step.prompt, pictures: input.pictures }, notes);
    let result: ClaudeResult | undefined;
    let started = false;
    const errors = createTail(2000, input.mask);
    const onLine = (json: object) => {
      readUsage?.(json);
      toAgent.read(json);
      const read = readClaudeLine(json);
      read.events.forEach(emit);
      if (read.answered) onAnswer(read.answered);
      if (read.answered && !read.isFromSubagent) notes.onAnswer(read.answered.mark);
      // The CLI would wait for another prompt.
      if (read.result) toAgent.stdin.end();
      if (read.answered || read.events.some(({ type }) => type === "tool_result")) onProgress();
      started ||= read.started ?? false;
      result = read.result ?? result;
    };
    const lines = jsonLines(emit, onLine, toAgent.readStart);
    return {
      argv,
      env: {
        ...(login ? loginEnvironment(login) : { ...claudeVariables(assignment), ...THROUGH_GATEWAY }),
        ...environment(assignment),
      },
      stdin: toAgent.stdin,
      stdout: lines.write,
      stderr: (data) => errors.add(String(data)),
      end(exit) {
        lines.end();
        toAgent.stdin.end();
        if (result && !result.isError) return { kind: "completed", report: result.text };
        if (exit.startError) return bundledDidNotStart(NAME, exit);
        // Missing, damaged, or grown past what the model takes: a new conversation cures each.
        if (conversationId && result && (!started || result.isTooLong)) return { kind: "conversation_lost" };
        return crashed(NAME, exit, result?.text || errors.text());
      },
    };
  },
};
