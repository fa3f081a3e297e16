import { PassThrough } from "node:stream";
import { z } from "zod";
import type { NoteSource, Said } from "./harness";

/** The CLI crashes when a hook times out. The watchdog sees to a runner that does not answer. */
const HOOK_TIMEOUT_S = 86_400;

const callSchema = z.object({
  type: z.literal("control_request"),
  request_id: z.string().max(200),
  request: z.object({
    subtype: z.string(),
    /** Only a subagent has an id. */
    input: z.object({ agent_id: z.string().optional() }).optional().catch(undefined),
  }),
});
const CALL_START = /^\{"type":"control_request","request_id":"([\w-]+)"/;

export type ClaudeInput = {
  stdin: PassThrough;
  read(json: unknown): void;
  /** A hook's call repeats the tools' results, so it can be too large to read. Its notes then wait for the next. */
  readStart(start: string): boolean;
};

function contentOf({ text: words, pictures }: Said): string | object[] {
  // Feedback that starts with a slash is still feedback, and the space keeps it from being a command.
  const text = words.startsWith("/") ? ` ${words}` : words;
  const images = pictures.map(({ type, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: type, data: base64 },
  }));
  return images.length ? [...images, { type: "text", text }] : text;
}

/**
 * Writes `--input-format stream-json`. A hook stops the CLI between its tool calls and its next request, and a
 * message that is sent meanwhile goes into that request. The hook's own answer would be cut at 10,000 characters.
 * Unlike the hooks in settings, this one works when `disableAllHooks` is set.
 */
export function openClaudeInput(prompt: Said, notes: NoteSource): ClaudeInput {
  const stdin = new PassThrough();
  const send = (message: object) => stdin.writable && stdin.write(`${JSON.stringify(message)}\n`);
  const say = (said: Said) =>
    send({ type: "user", message: { role: "user", content: contentOf(said) }, parent_tool_use_id: null });
  const respond = (request_id: string, answer: object = { subtype: "success", response: {} }) =>
    send({ type: "control_response", response: { ...answer, request_id } });

  const hooks = { PostToolBatch: [{ hookCallbackIds: ["notes"], timeout: HOOK_TIMEOUT_S }] };
  send({ type: "control_request", request_id: "start", request: { subtype: "initialize", hooks } });
  say(prompt);

  /** The CLI waits for an answer to every call. */
  async function answer({ request_id, request }: z.infer<typeof callSchema>): Promise<unknown> {
    if (request.subtype !== "hook_callback")
      return respond(request_id, { subtype: "error", error: "Nobody is here to answer." });
    const words = request.input?.agent_id ? null : await notes.take({ takesPictures: true });
    if (words) say(words);
    return respond(request_id);
  }
  return {
    stdin,
    read(json) {
      const call = callSchema.safeParse(json).data;
      if (call) void answer(call);
    },
    readStart(start) {
      const [, id] = CALL_START.exec(start) ?? [];
      if (id) respond(id);
      return id !== undefined;
    },
  };
}
