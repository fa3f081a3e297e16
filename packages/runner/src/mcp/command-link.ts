import { PassThrough } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { parseJson } from "@lazy/core/text/parse-json";
import { FLOODS, type Link, TOO_LARGE } from "@lazy/mcp/connection";
import type { Exit, Running } from "@lazy/sandbox/sandbox";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { WORKSPACE } from "../box";
import { QUOTED_CHARS, type Shell } from "../environment/shell";
import { describeExit } from "../harnesses/endings";
import { createTail, splitLines } from "../harnesses/output";

const LONGEST_STOP_MS = 1000;
const SHELL_FOUND_NONE = 127;

function describeEnd(exit: Exit): string {
  return exit.startError === "ENOENT" || exit.code === SHELL_FOUND_NONE
    ? "Its program was not found in the sandbox. Install it with automation.tools or automation.install, or correct its command."
    : `Its command ${describeExit(exit)}. Correct the command, or what it reports.`;
}

/** A server on the standard input and output of a command. It runs in the sandbox, and outlives each step. */
export function commandLink(shell: Shell, argv: string[]): Link {
  const said = createTail(QUOTED_CHARS, shell.mask);
  return {
    mask: shell.mask,
    lastWords: said.text,
    open(fail) {
      const stdin = new PassThrough();
      const decoder = new StringDecoder();
      let running: Running | undefined;
      const lines = splitLines(LIMITS.mcpAnswerBytes, (line) => {
        if (line === null) return fail(TOO_LARGE);
        const message = JSONRPCMessageSchema.safeParse(parseJson(line.trim())).data;
        // Many servers also log to their standard output.
        if (message) transport.onmessage?.(message);
        else said.add(`${line}\n`);
      });
      const transport: Transport = {
        async start() {
          const sandbox = await shell.sandbox();
          if (stdin.writableEnded) return;
          running = sandbox.run(
            { argv, cwd: WORKSPACE, env: shell.env, persistent: true },
            { stdin, stdout: lines.write, stderr: (data) => said.add(decoder.write(data)) },
          );
          void running.exit.then(describeEnd, messageOf).then((how) => fail(`${how}\n${said.text()}`.trim()));
        },
        async send(message) {
          if (stdin.writableLength > LIMITS.requestBytes * 2) return fail(FLOODS);
          stdin.write(`${JSON.stringify(message)}\n`);
        },
        async close() {
          if (stdin.writableEnded) return;
          stdin.end();
          running?.signal("SIGTERM");
          setTimeout(() => running?.signal("SIGKILL"), LONGEST_STOP_MS).unref();
          transport.onclose?.();
        },
      };
      stdin.on("error", () => {});
      return transport;
    },
  };
}
