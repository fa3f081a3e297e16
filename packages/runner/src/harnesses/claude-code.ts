import { existsSync } from "node:fs";
import { LIMITS } from "@lazy/core/limits";
import { SCRIPTED_MODEL } from "@lazy/sample/scripted-model";
import { WORKSPACE } from "../box";
import { GATEWAY_URL } from "../gateway/gateway";
import { MCP_URL } from "../gateway/mcp-route";
import { Failure } from "../run/outcomes";
import { type ClaudeResult, readClaudeLine } from "./claude-code-events";
import { describeExit, type HarnessAdapter, type StepInput } from "./harness";
import { createTail, splitLines } from "./output";

const PROGRAM = "/lazy/bin/claude";

const ENVIRONMENT = {
  ANTHROPIC_BASE_URL: GATEWAY_URL,
  ANTHROPIC_API_KEY: "added-by-the-gateway",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // The CLI would wait for a background task, such as a server that never ends. A shell's `&` still works.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // Lazy's tools are in the first request, and a call to one may wait for as long as it needs.
  ENABLE_TOOL_SEARCH: "false",
  MCP_TOOL_TIMEOUT: String(24 * 60 * 60 * 1000),
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: "0",
};

/** These need a network, a person at the keyboard, another worktree, or a process that outlives the step. */
const UNUSABLE_TOOLS =
  "WebFetch,AskUserQuestion,EnterPlanMode,EnterWorktree,ExitWorktree,CronCreate,CronDelete,CronList,ScheduleWakeup,Monitor";

/** Leaving out the repository's settings also leaves out its CLAUDE.md, so the user's own file imports it. */
const IMPORT_INSTRUCTIONS = `mkdir -p ~/.claude && rm -f ~/.claude/settings.json
main=CLAUDE.md; [ -e $main ] || main=AGENTS.md
for file in $main .claude/CLAUDE.md .claude/rules/*.md; do
  if [ -f "$file" ]; then echo "@${WORKSPACE}/$file"; fi
done > ~/.claude/CLAUDE.md`;

function commandLine({ assignment, conversationId, systemPromptFile }: StepInput): string[] {
  const model = assignment.model.kind === "scripted" ? SCRIPTED_MODEL : assignment.agent.model;
  return [
    PROGRAM,
    "--print",
    "--output-format=stream-json",
    "--verbose",
    "--permission-mode=bypassPermissions",
    "--setting-sources=user",
    // Feedback that starts with a slash is still feedback.
    "--disable-slash-commands",
    `--disallowed-tools=${UNUSABLE_TOOLS}`,
    `--mcp-config=${JSON.stringify({ mcpServers: { lazy: { type: "http", url: MCP_URL } } })}`,
    "--strict-mcp-config",
    `--append-system-prompt-file=${systemPromptFile}`,
    "--system-prompt-snapshot=off",
    `--effort=${assignment.agent.effort}`,
    ...(model ? [`--model=${model}`] : []),
    ...(conversationId ? [`--resume=${conversationId}`] : []),
  ];
}

export const claudeCode: HarnessAdapter = {
  conversationFolder: ".claude/projects",
  mounts({ claude }) {
    if (claude && existsSync(claude)) return [{ source: claude, target: PROGRAM }];
    const detail =
      "Claude Code is not installed on the runner. Run `npm install` in Lazy's folder there, with optional dependencies, and restart Lazy.";
    throw new Failure("missing_program", detail);
  },
  async begin(input) {
    const { emit, onAnswer, onProgress, conversationId } = input;
    await input.box.exec(["sh", "-c", IMPORT_INSTRUCTIONS]);
    let result: ClaudeResult | undefined;
    let started = false;
    const errors = createTail(2000);
    const lines = splitLines(LIMITS.outputLineBytes, (line) => {
      if (line === null)
        return emit({
          type: "notice",
          level: "warning",
          text: "One of the agent's messages was too large to show.",
        });
      const read = readClaudeLine(line);
      read.events.forEach(emit);
      if (read.answered) onAnswer(read.answered);
      if (read.answered || read.events.some(({ type }) => type === "tool_result")) onProgress();
      started ||= read.started ?? false;
      result = read.result ?? result;
    });
    return {
      argv: commandLine(input),
      env: ENVIRONMENT,
      stdout: lines.write,
      stderr: (data) => errors.add(String(data)),
      end(exit) {
        lines.end();
        if (result && !result.isError) return { kind: "completed", report: result.text };
        if (exit.startError) {
          const detail = `Claude Code ${describeExit(exit)}. Its program on the runner must be readable and executable by every user.`;
          return { kind: "failed", cause: "missing_program", detail };
        }
        // Missing, damaged, or grown past what the model takes: a new conversation cures each.
        if (conversationId && result && (!started || result.isTooLong)) return { kind: "conversation_lost" };
        const said = result?.text || errors.text();
        return { kind: "crashed", detail: `Claude Code ${describeExit(exit)}.\n${said}`.trim() };
      },
    };
  },
};
