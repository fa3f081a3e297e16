import { PassThrough } from "node:stream";
import { z } from "zod";
import type { NoteSource } from "./harness";

const hookCallSchema = z.object({
  type: z.literal("control_request"),
  request_id: z.string().max(200),
  request: z.object({
    subtype: z.literal("hook_callback"),
    /** Only a subagent has an id. */
    input: z.object({ agent_id: z.string().optional() }),
  }),
});

export type ClaudeInput = { stdin: PassThrough; read(json: unknown): void };

/**
 * Writes `--input-format stream-json`. A hook stops the CLI between its tool calls and its next request, and a
 * message that is sent meanwhile goes into that request. The hook's own answer would be cut at 10,000 characters.
 * Unlike the hooks in settings, this one works when `disableAllHooks` is set.
 */
export function openClaudeInput(prompt: string, notes: NoteSource): ClaudeInput {
  const stdin = new PassThrough();
  const send = (message: object) => stdin.writable && stdin.write(`${JSON.stringify(message)}\n`);
  const say = (content: string) =>
    send({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });

  const hooks = { PostToolBatch: [{ hookCallbackIds: ["notes"] }] };
  send({ type: "control_request", request_id: "start", request: { subtype: "initialize", hooks } });
  // Feedback that starts with a slash is still feedback, and the space keeps it from being a command.
  say(prompt.startsWith("/") ? ` ${prompt}` : prompt);

  async function answerHook({ request_id, request }: z.infer<typeof hookCallSchema>): Promise<void> {
    const words = request.input.agent_id ? null : await notes.take();
    if (words) say(words);
    send({ type: "control_response", response: { subtype: "success", request_id, response: {} } });
  }
  return {
    stdin,
    read(json) {
      const call = hookCallSchema.safeParse(json).data;
      if (call) void answerHook(call);
    },
  };
}
