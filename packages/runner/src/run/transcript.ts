import { setTimeout } from "node:timers/promises";
import { LIMITS } from "@lazy/core/limits";
import type { Mask } from "@lazy/core/text/mask";
import { type TranscriptEvent, transcriptEventSchema } from "@lazy/core/turns/transcript";

const GATHER_MS = 25;
const BATCH_CHARS = 1024 * 1024;
/** Kept free under the turn's limits for Lazy's own notices. */
const RESERVE = { events: 100, chars: 256 * 1024 };

const FULL: TranscriptEvent = {
  type: "notice",
  level: "warning",
  text: "This turn's transcript has reached its limit. The agent goes on, but its further output is not kept.",
};

export type Transcript = {
  /** What the agent did. Dropped once the turn's limits are reached, which also bounds memory. */
  add(event: TranscriptEvent): void;
  notice(level: "info" | "warning" | "error", text: string): void;
  /** Resolves once all that was added has been sent or refused. */
  flush(): Promise<void>;
};

type Send = (from: number, events: TranscriptEvent[]) => Promise<void>;

const sizeOf = (event: TranscriptEvent) =>
  Object.values(event).reduce((sum: number, value) => sum + String(value).length, 0);

export function createTranscript(send: Send, mask: Mask, onError: (error: unknown) => void): Transcript {
  const waiting: TranscriptEvent[] = [];
  const total = { events: 0, chars: 0, sent: 0 };
  let isFull = false;
  let sending: Promise<void> | null = null;

  async function sendAll(): Promise<void> {
    while (waiting.length > 0) {
      if (waiting.length < 20) await setTimeout(GATHER_MS);
      const batch: TranscriptEvent[] = [];
      for (let chars = 0; waiting[0] && chars < BATCH_CHARS && batch.length < LIMITS.eventsPerBatch; ) {
        chars += sizeOf(waiting[0]);
        batch.push(...waiting.splice(0, 1));
      }
      // A batch that failed may have been stored, so its numbers are never used again.
      await send(total.sent, batch).catch(onError);
      total.sent += batch.length;
    }
    sending = null;
  }

  function queue(raw: TranscriptEvent): void {
    const event = transcriptEventSchema.parse(raw);
    const last = waiting.at(-1);
    total.chars += sizeOf(event);
    if (
      event.type === "output" &&
      last?.type === "output" &&
      last.stream === event.stream &&
      last.text.length + event.text.length <= LIMITS.eventChars
    ) {
      last.text += event.text;
    } else {
      waiting.push(event);
      total.events++;
    }
    sending ??= sendAll();
  }

  function keep(event: TranscriptEvent): void {
    if (isFull) return;
    isFull =
      total.events >= LIMITS.eventsPerTurn - RESERVE.events ||
      total.chars >= LIMITS.transcriptCharsPerTurn - RESERVE.chars;
    queue(isFull ? FULL : event);
  }

  const streams = { stdout: mask.stream(), stderr: mask.stream() };
  function keepOutput(stream: keyof typeof streams, text: string): void {
    if (text) keep({ type: "output", stream, text });
  }
  /** What was held back as the possible start of a secret. */
  function releaseOutput(): void {
    for (const stream of ["stdout", "stderr"] as const) keepOutput(stream, streams[stream].end());
  }

  return {
    add(event) {
      if (event.type === "output") return keepOutput(event.stream, streams[event.stream].write(event.text));
      releaseOutput();
      keep(mask.deep(event));
    },
    notice(level, text) {
      releaseOutput();
      queue({ type: "notice", level, text: mask.text(text) });
    },
    async flush() {
      releaseOutput();
      await sending;
    },
  };
}
