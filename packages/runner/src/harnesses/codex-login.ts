import { parseJson } from "@lazy/core/text/parse-json";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import { z } from "zod";
import { createMutex } from "../mutex";
import type { StepInput } from "./harness";

/** Codex says when a limit resets only in words, and in local time. */
const TRY_AGAIN_S = 30 * 60;

const tokens = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
  total_tokens: z.number(),
});

const lineSchema = z.object({
  timestamp: z.string(),
  payload: z.union([
    z.object({ info: z.object({ total_token_usage: tokens, last_token_usage: tokens }) }),
    z.object({ model: z.string() }),
  ]),
});

export type CodexLogin = {
  /** Counts the replies of this step that are new. Codex prints only a sum, at its end, so its files are read. */
  countReplies(): Promise<void>;
  /** For what Codex says of a request that failed. */
  readFailure(said: string): void;
};

export function watchCodexLogin({ box, direct }: StepInput, folder: string): CodexLogin {
  const began = Date.now();
  const counted = new Set<string>();
  const mutex = createMutex();
  let next: Promise<void> | null = null;

  async function read(): Promise<void> {
    next = null;
    const grep = ["grep", "-rhE", '"type":"(token_count|turn_context)"', `${SANDBOX_HOME}/${folder}`];
    const { output } = await box.exec(grep).catch(() => ({ output: "" }));
    let model = "unknown";
    for (const text of output.split("\n")) {
      const line = lineSchema.safeParse(parseJson(text)).data;
      if (!line) continue;
      if ("model" in line.payload) {
        model = line.payload.model;
        continue;
      }
      // Codex repeats a count whenever its rate limits change.
      const { total_token_usage: total, last_token_usage: last } = line.payload.info;
      const id = JSON.stringify(total);
      const usage = { ...last, input_tokens_details: { cached_tokens: last.cached_input_tokens } };
      if (!counted.has(id) && Date.parse(line.timestamp) >= began) direct.count({ id, model, usage });
      counted.add(id);
    }
  }

  return {
    countReplies: () => (next ??= mutex("reads", read)),
    readFailure(said) {
      if (/status 40[13]\b|sign in again/i.test(said)) direct.refuse({ status: 401, message: said });
      else if (/usage limit/i.test(said))
        direct.refuse({ status: 429, message: said, resets_in_seconds: TRY_AGAIN_S });
    },
  };
}
