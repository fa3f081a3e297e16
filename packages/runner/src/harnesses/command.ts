import { StringDecoder } from "node:string_decoder";
import { LIMITS } from "@lazy/core/limits";
import { commandIsMissing, crashed } from "./endings";
import type { HarnessAdapter } from "./harness";
import { MODEL_VARIABLES, providerOf } from "./model-access";
import { createTail } from "./output";

const PIECE_BYTES = LIMITS.eventChars / 4;

/** Any program: the prompt is its stdin, and its stdout is the transcript and the report. */
export const command: HarnessAdapter = {
  conversationFolder: null,
  takesPictures: false,
  mounts: () => [],
  async begin({ assignment, mask, emit, onProgress }) {
    const { command: argv, model, effort } = assignment.agent;
    const provider = providerOf(assignment.model);
    const reader = (stream: "stdout" | "stderr", keep: number) => {
      const decoder = new StringDecoder();
      const tail = createTail(keep, mask);
      const take = (text: string) => {
        tail.add(text);
        if (text) emit({ type: "output", stream, text });
      };
      return {
        write(data: Buffer) {
          onProgress();
          for (let at = 0; at < data.length; at += PIECE_BYTES)
            take(decoder.write(data.subarray(at, at + PIECE_BYTES)));
        },
        end() {
          take(decoder.end());
          return tail.text();
        },
      };
    };
    const stdout = reader("stdout", LIMITS.reportChars - 100);
    const stderr = reader("stderr", 2000);
    return {
      argv,
      env: { ...(provider && MODEL_VARIABLES[provider]), LAZY_MODEL: model ?? "", LAZY_EFFORT: effort },
      stdout: stdout.write,
      stderr: stderr.write,
      end(exit) {
        const [report, errors] = [stdout.end(), stderr.end()];
        if (exit.code === 0) return { kind: "completed", report };
        return commandIsMissing(argv, exit) ?? crashed("The agent's program", exit, errors);
      },
    };
  },
};
