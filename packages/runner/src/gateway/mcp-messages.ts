import type { ErrorBody } from "@lazy/core/errors";
import { STILL_WAITING } from "@lazy/core/runner/protocol";
import { type WantedFile, wantedFileSchema } from "@lazy/core/runner/wanted-file";

type ToolResult = {
  _meta?: Record<string, unknown>;
  content?: unknown[];
  structuredContent?: Record<string, unknown>;
};
type Message = {
  method?: unknown;
  params?: { name?: unknown; arguments?: { path?: unknown } };
  result?: ToolResult;
} | null;

/** JSON-RPC allows one message or a batch. */
function parse(body: Buffer): Message | Message[] {
  try {
    return JSON.parse(String(body));
  } catch {
    return null;
  }
}

export function callsATool(request: Buffer): boolean {
  return [parse(request)].flat().some((message) => message?.method === "tools/call");
}

/** What a request asks for, whatever ids its client gave it. */
export function paramsOf(request: Buffer): string {
  return JSON.stringify([parse(request)].flat().map((message) => message?.params));
}

/** A call and its reply, for a prompt. */
export function describeAnswer(request: Buffer, reply: Buffer): { tool: string; result: string } {
  const tools = [parse(request)].flat().map((message) => message?.params?.name);
  const results = [parse(reply)].flat().map((message) => message?.result?.structuredContent ?? message);
  return { tool: tools.join(", "), result: results.map((result) => JSON.stringify(result)).join("\n") };
}

export function isStillWaiting(reply: Buffer): boolean {
  return [parse(reply)].flat().some((message) => message?.result?._meta?.[STILL_WAITING] === true);
}

/** The file that the server's reply asks for. The calls of a batch share one key, so they get none. */
export function fileWantedBy(reply: Buffer, request: Buffer): { path: string; wanted: WantedFile } | null {
  if (!reply.includes("wanted_file")) return null;
  const [answer] = [parse(reply)].flat();
  const error = answer?.result?.structuredContent?.error as ErrorBody | undefined;
  if (!error?.wanted_file) return null;
  const call = parse(request);
  if (Array.isArray(call) || call?.params?.name !== "lazy_attach") return null;
  return { path: String(call.params.arguments?.path), wanted: wantedFileSchema.parse(error.wanted_file) };
}

/** The reply to the same request, with this error for its result. */
export function withError(reply: Buffer, error: ErrorBody): Buffer {
  const content = [{ type: "text", text: JSON.stringify({ error }) }];
  const result = { structuredContent: { error }, content, isError: true };
  return Buffer.from(JSON.stringify({ ...parse(reply), result }));
}

/** Adds the notice to both forms of a tool's result, because an agent's CLI shows its model only one of them. */
export function withNotice(reply: Buffer, notice: string | null): Buffer {
  const parsed = notice ? parse(reply) : null;
  const result = [parsed].flat().find((message) => message?.result?.content)?.result;
  if (!result) return reply;
  result.content?.push({ type: "text", text: notice });
  result.structuredContent &&= { ...result.structuredContent, notice_from_lazy: notice };
  return Buffer.from(JSON.stringify(parsed));
}
