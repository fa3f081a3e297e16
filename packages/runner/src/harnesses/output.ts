import { LIMITS } from "@lazy/core/limits";
import type { Mask } from "@lazy/core/text/mask";
import { parseJson } from "@lazy/core/text/parse-json";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";

export type Tail = { add(text: string): void; text(): string };

/** The last `max` characters of a stream. They are masked first, since half a secret is not recognised. */
export function createTail(max: number, mask: Mask): Tail {
  let kept = "";
  let cut = 0;
  const shorten = () => {
    const masked = mask.text(kept);
    cut += Math.max(0, masked.length - max);
    kept = masked.slice(-max);
  };
  return {
    add(text) {
      kept += text;
      if (kept.length > 2 * max) shorten();
    },
    text() {
      shorten();
      return (cut ? `[${cut} characters cut] …${kept}` : kept).trim();
    },
  };
}

export type Lines = { write(data: Buffer): void; end(): void };

const START_BYTES = 200;

/** Splits on LF alone. A line of more than `maxBytes` is never held, and comes out as null, with its start. */
export function splitLines(maxBytes: number, onLine: (line: string | null, start?: string) => void): Lines {
  let parts: Buffer[] = [];
  let bytes = 0;
  const hold = (part: Buffer) => {
    bytes += part.length;
    parts.push(part);
    if (bytes > maxBytes) parts = [Buffer.concat(parts, Math.min(START_BYTES, maxBytes))];
  };
  const end = () => {
    const text = Buffer.concat(parts).toString();
    if (bytes > maxBytes) onLine(null, text);
    else if (bytes > 0) onLine(text);
    parts = [];
    bytes = 0;
  };
  return {
    end,
    write(data) {
      let from = 0;
      for (let at = data.indexOf(10); at !== -1; from = at + 1, at = data.indexOf(10, from)) {
        hold(data.subarray(from, at));
        end();
      }
      hold(data.subarray(from));
    },
  };
}

/**
 * Reads one JSON object a line. Any other line goes to the transcript as plain output. `onTooLarge` gets the start
 * of a line that cannot be read, and says whether that was all it needed.
 */
export function jsonLines(
  emit: (event: TranscriptEvent) => void,
  onObject: (json: object) => void,
  onTooLarge?: (start: string) => boolean,
): Lines {
  return splitLines(LIMITS.outputLineBytes, (line, start = "") => {
    if (line === null) {
      const text = "One of the agent's messages was too large to show.";
      return onTooLarge?.(start) || emit({ type: "notice", level: "warning", text });
    }
    const json = parseJson(line);
    if (typeof json === "object" && json !== null && !Array.isArray(json)) onObject(json);
    else emit({ type: "output", stream: "stdout", text: `${line}\n` });
  });
}
