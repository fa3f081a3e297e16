import { createInterface } from "node:readline";
import type { Command } from "commander";
import { failureOf } from "../failure";
import { uploadFile } from "../input/upload-files";
import { examples } from "../options";
import { printJsonLine } from "../output/print";
import { signedFetch } from "../server/connect";
import { findTarget, namedProject } from "../server/target";
import { openSession } from "../session";

type Message = {
  id?: string | number;
  method?: string;
  params?: { requestId?: string | number; name?: string; arguments?: Record<string, unknown> };
};

const PARSE_ERROR = -32700;
const SERVER_ERROR = -32000;

export function mcp(parent: Command): void {
  parent
    .command("mcp")
    .description("serve Lazy's tools over standard input and output, to an agent that acts as your builder")
    .addHelpText("after", examples("claude mcp add lazy -- lazy mcp --project default/shop"))
    .action(async (_: unknown, command: Command) => {
      const target = findTarget();
      const send = signedFetch(target, fetch);
      const project = namedProject(target, command.optsWithGlobals().project);
      const url = `${target.server}/api/mcp${project ? `?${new URLSearchParams({ project })}` : ""}`;
      const underWay = new Map<unknown, AbortController>();

      // The server keeps no session, so each message is one POST, and a long wait blocks no other message.
      async function relay(line: string): Promise<void> {
        const { id, method, params } = parse(line) ?? {};
        const refuse = (code: number, message: string) =>
          printJsonLine({ jsonrpc: "2.0", id: id ?? null, error: { code, message } });
        if (!method)
          return id === undefined
            ? refuse(PARSE_ERROR, "Send one JSON-RPC message on each line.")
            : undefined;
        if (method === "notifications/cancelled") underWay.get(params?.requestId)?.abort();
        if (id === undefined) return;
        const cancel = new AbortController();
        underWay.set(id, cancel);
        try {
          if (method === "tools/call" && params?.name === "lazy_upload" && params.arguments?.path)
            return printJsonLine({ jsonrpc: "2.0", id, result: await uploadPath(command, params.arguments) });
          const response = await send(url, { method: "POST", body: line, signal: cancel.signal });
          const answer = (await response.json()) as { error?: { message: string } };
          if (response.ok) printJsonLine(answer);
          else refuse(SERVER_ERROR, answer.error?.message ?? `Lazy answered ${response.status}.`);
        } catch (error) {
          if (!cancel.signal.aborted) refuse(SERVER_ERROR, failureOf(error).message);
        } finally {
          underWay.delete(id);
        }
      }
      for await (const line of createInterface({ input: process.stdin })) if (line.trim()) void relay(line);
    });
}

/** Only this process can read the builder's files, so it sends them itself. */
async function uploadPath(
  command: Command,
  { path, name, project }: Record<string, unknown>,
): Promise<object> {
  const answer = (json: object) => ({
    structuredContent: json,
    content: [{ type: "text", text: JSON.stringify(json) }],
  });
  try {
    const session = openSession(command);
    const into = project ? String(project) : await session.project();
    return answer(await uploadFile(session.target, into, String(path), name ? String(name) : undefined));
  } catch (error) {
    return { ...answer({ error: failureOf(error).body }), isError: true };
  }
}

function parse(line: string): Message | null {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}
