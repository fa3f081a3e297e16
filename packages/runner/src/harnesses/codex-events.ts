import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import { z } from "zod";
import { toolCallEvent } from "./tool-calls";

const status = z.string().catch("completed");

const itemSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["agent_message", "reasoning"]), text: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    type: z.literal("command_execution"),
    status,
    command: z.string(),
    aggregated_output: z.string().catch(""),
  }),
  z.object({
    type: z.literal("file_change"),
    status,
    changes: z.array(z.object({ path: z.string(), kind: z.string() })),
  }),
  z.object({
    type: z.literal("mcp_tool_call"),
    status,
    tool: z.string(),
    arguments: z.record(z.string(), z.unknown()).catch({}),
    result: z
      .object({ content: z.array(z.object({ type: z.string(), text: z.string().optional() })) })
      .nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.looseObject({ type: z.enum(["collab_tool_call", "web_search"]), status }),
]);
type Item = z.infer<typeof itemSchema>;

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string().regex(/^[\w-]{1,100}$/) }),
  z.object({
    type: z.enum(["item.started", "item.completed"]),
    item: z.looseObject({ id: z.string() }),
  }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

export type CodexLine = {
  events: TranscriptEvent[];
  threadId?: string;
  /** The line shows that the model has answered. */
  isAnswer?: boolean;
  /** The model itself wrote this. A tool call may instead be the next line of a script that it wrote earlier. */
  isModelsOwn?: boolean;
  /** Null if the turn completed. */
  failure?: string | null;
  /** Why a request failed, whether or not it is tried again. */
  error?: string;
};

/** Codex shows a command as the quoted argument of its shell. */
function withoutShell(command: string): string {
  const quoted = /^\S+ -l?c (.*)$/s.exec(command.slice(0, 2000))?.[1] ?? command;
  const unquote = (_: string, single?: string, double = "") => single ?? double.replace(/\\([$`"\\])/g, "$1");
  return quoted.slice(0, 2000).replace(/'([^']*)'?|"((?:\\.|[^"\\])*)"?/gs, unquote);
}

function describeCall(item: Extract<Item, { status: string }>) {
  switch (item.type) {
    case "command_execution": {
      const { command, aggregated_output: output } = item;
      return { name: "shell", input: { command }, title: withoutShell(command), output };
    }
    case "file_change": {
      const { changes } = item;
      const output = changes.map(({ kind, path }) => `${kind} ${path}`).join("\n");
      return {
        name: "apply_patch",
        input: { changes },
        title: changes.map(({ path }) => path).join(", "),
        output,
      };
    }
    case "mcp_tool_call": {
      const said = item.result?.content.map((block) => block.text ?? `[${block.type}]`).join("\n");
      return { name: item.tool, input: item.arguments, output: item.error?.message ?? said ?? "" };
    }
    default: {
      const { id, type, status, ...input } = item;
      return { name: type, input, output: status };
    }
  }
}

/** Reads the lines of `codex exec --json`. Its ids begin anew in each step, so `prefix` goes before them. */
export function createCodexReader(prefix: string): (json: unknown) => CodexLine {
  const running = new Set<string>();
  const warnings = new Set<string>();

  function readItem(id: string, item: Item, isOver: boolean): CodexLine {
    if (item.type === "error") {
      const isNews = !warnings.has(item.message) && !item.message.includes("--dangerously-bypass-hook-trust");
      if (warnings.size < 100) warnings.add(item.message);
      return { events: isNews ? [{ type: "notice", level: "warning", text: `Codex: ${item.message}` }] : [] };
    }
    if (!("status" in item)) {
      const type = item.type === "reasoning" ? "thinking" : "text";
      return {
        events: isOver && item.text.trim() ? [{ type, text: item.text }] : [],
        isAnswer: true,
        isModelsOwn: true,
      };
    }
    const { name, input, title, output } = describeCall(item);
    const events = running.delete(id) ? [] : [toolCallEvent(id, name, input, title)];
    if (isOver) events.push({ type: "tool_result", id, output, is_error: item.status !== "completed" });
    else running.add(id);
    return { events, isAnswer: true };
  }

  return (json) => {
    const line = lineSchema.safeParse(json).data;
    switch (line?.type) {
      case "thread.started":
        return { events: [], threadId: line.thread_id };
      case "item.started":
      case "item.completed": {
        const item = itemSchema.safeParse(line.item).data;
        return item ? readItem(prefix + line.item.id, item, line.type === "item.completed") : { events: [] };
      }
      case "error": {
        // Any other error comes again as the turn's failure. The gateway ends the turn on a refused key.
        const isRetry = /^Reconnecting/.test(line.message) && !/status 40[1-4]\b/.test(line.message);
        const text = `The model API gave no reply. ${line.message}`;
        return { events: isRetry ? [{ type: "notice", level: "warning", text }] : [], error: line.message };
      }
      case "turn.completed":
        return { events: [], isAnswer: true, isModelsOwn: true, failure: null };
      case "turn.failed":
        return { events: [], failure: line.error.message };
      default:
        return { events: [] };
    }
  };
}
