import { StringDecoder } from "node:string_decoder";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { Hook } from "@lazy/core/runner/environment";
import { clip } from "@lazy/core/text/harmless";
import { TRUST_STEP } from "@lazy/network/problems";
import { WORKSPACE } from "../box";
import { describeExit } from "../harnesses/endings";
import { createTail } from "../harnesses/output";
import { LONGEST_TIMER_MS, pause } from "../repeat";
import { QUOTED_CHARS, type Shell } from "./shell";

/** The most output that is kept of one command, so that the transcript has room for the agent. */
const SHOWN_BYTES = 1024 * 1024;
/** Past that, this much of its end is shown too. A test runner sums up its failures there. */
const END_CHARS = LIMITS.eventChars - 100;
const PIECE_BYTES = LIMITS.eventChars / 4;

/** How npm, curl, git, pip, cargo, Go and Java tell of it. */
const UNTRUSTED =
  /self.signed.cert|unable.to.(get.(local.)?issuer|verify.(leaf|the first))|certificate.verif\w+.failed|UnknownIssuer|unknown authority|PKIX path/i;
const TRUST_HINT = `A server's certificate was not trusted. Ask Lazy's operator to ${TRUST_STEP}.`;

export type HookName = "install" | "setup" | "pre_turn" | "post_turn" | "accept_check";

function readOutput(
  { transcript, mask }: Shell,
  name: HookName,
): { write(data: Buffer): void; end(): void; tail(): string } {
  const decoder = new StringDecoder();
  const end = createTail(END_CHARS, mask);
  let room = SHOWN_BYTES;
  return {
    tail() {
      const text = end.text();
      if (text.length <= QUOTED_CHARS) return text;
      // npm gives the cause first, and then pages of usage.
      const hasStart = name === "install" && SHOWN_BYTES - room <= END_CHARS;
      const start = hasStart ? `${clip(text, QUOTED_CHARS / 2)}\n` : "";
      return `${start}…${text.slice(start.length - QUOTED_CHARS)}`;
    },
    end() {
      if (room > 0) return;
      transcript.notice("info", `The output of ${name} ends with:`);
      transcript.add({ type: "output", stream: "stdout", text: `${end.text()}\n` });
    },
    write(data) {
      for (let at = 0; at < data.length; at += PIECE_BYTES) {
        const piece = data.subarray(at, at + PIECE_BYTES);
        const text = decoder.write(piece);
        end.add(text);
        if (room <= 0) continue;
        if (text) transcript.add({ type: "output", stream: "stdout", text });
        room -= piece.length;
        if (room <= 0) transcript.notice("info", `The rest of the output of ${name} is not shown.`);
      }
    },
  };
}

/** Runs one of the project's commands and kills what it left behind. Says what went wrong; null if nothing did. */
export async function runHook(shell: Shell, name: HookName, hook: Hook): Promise<string | null> {
  if (shell.signal.aborted) return `automation.${name} did not run, because the turn was cut short.`;
  shell.transcript.notice("info", `Running ${name}: ${clip(hook.command, 500)}`);
  const sandbox = await shell.sandbox();
  const output = readOutput(shell, name);
  const argv = ["sh", "-c", 'exec sh -c "$1" 2>&1', "sh", hook.command];
  const { exit } = sandbox.run(
    { argv, cwd: WORKSPACE, env: shell.env, realPipes: true },
    { stdout: output.write },
  );

  const ended = new AbortController();
  let why: string | undefined;
  const kill = async (reason: string) => {
    why ??= reason;
    // More than once, because the first may arrive before the command has started.
    while (!ended.signal.aborted) await sandbox.killAll().then(() => pause(100, ended.signal));
  };
  const cutShort = () => void kill("was cut short");
  const tooSlow = () => kill(`did not finish in ${hook.timeout_s} s (automation.${name}_timeout)`);
  const limit = hook.timeout_s > 0 && setTimeout(tooSlow, Math.min(hook.timeout_s * 1000, LONGEST_TIMER_MS));
  if (shell.signal.aborted) cutShort();
  shell.signal.addEventListener("abort", cutShort, { signal: ended.signal });

  const failure = await exit.then(
    (exit) => (exit.code === 0 ? null : describeExit(exit)),
    (error) => `did not finish (${messageOf(error)})`,
  );
  ended.abort();
  if (limit) clearTimeout(limit);
  await sandbox.killAll();
  output.end();
  const hint = failure && name !== "accept_check" && UNTRUSTED.test(output.tail()) ? ` ${TRUST_HINT}` : "";
  return failure && `automation.${name} ${why ?? failure}.${hint}\n${output.tail()}`.trim();
}
