export type ToolResult = { output: string; is_error: boolean };

/** A request to the model, in either API, as a script reads it. */
export type Conversation = {
  model: string;
  /** All standing instructions, in the order given. */
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** All that the user has said, oldest first, without the reminders that the agent's CLI adds. */
  prompts: string[];
  /** The last of `prompts`. */
  prompt: string;
  /** The model's last words after each of `prompts`, by the same index. */
  answers: string[];
  /** The results of the tool calls made since `prompt`. */
  results: ToolResult[];
  /** The names of all tools called so far. */
  called: string[];
};

/** Tools have Claude Code's names. `Bash` and MCP tools are put into the form of Codex or opencode when that asks. */
export type ToolCall = { name: string; input: Record<string, unknown> };
export type Answer = { text?: string; calls?: ToolCall[] };
export type Refusal = { status: number; message: string; code?: string; headers?: Record<string, string> };
export type Reply = Answer | Refusal;

/** Decides the model's next reply. `signal` fires if the caller hangs up. */
export type Script = (conversation: Conversation, signal: AbortSignal) => Reply | Promise<Reply>;
