import { createHash } from "node:crypto";
import type { Mask } from "@lazy/core/text/mask";

const KB = 1024;
const LEAST_BYTES = 32 * KB;
const MOST_BYTES = 512 * KB;
/** A cut falls where this many top bits of a rolling hash are 0: on average 128 KB past the least size. */
const CUT_BITS = 17;
/** Held back for the next round, so that a secret is always seen whole. */
const MARGIN_BYTES = 512 * KB;
const ROUND_BYTES = 4096 * KB;

const GEAR = Int32Array.from({ length: 256 }, (_, byte) =>
  createHash("sha256").update(String(byte)).digest().readInt32BE(),
);

/** The gear hash of FastCDC. It depends on the last 32 bytes alone, so an insertion moves no later cut. */
function nextCut(bytes: Buffer, from: number): number {
  const end = Math.min(from + MOST_BYTES, bytes.length);
  for (let at = from + LEAST_BYTES, hash = 0; at < end; at++) {
    hash = ((hash << 1) + (GEAR[bytes[at] ?? 0] ?? 0)) | 0;
    if (hash >>> (32 - CUT_BITS) === 0) return at + 1;
  }
  return end;
}

export type Cutter = { write(data: Buffer): Buffer[]; end(): Buffer[] };

/** Cuts a stream into pieces by its content. It writes over each secret where it stands, so that a tar's sizes stay right. */
export function createCutter(mask: Mask): Cutter {
  let held: Buffer[] = [];
  let heldBytes = 0;

  function cut(isLast: boolean): Buffer[] {
    const bytes = Buffer.concat(held);
    const settled = isLast ? Infinity : bytes.length - MARGIN_BYTES;
    for (const [from, to] of mask.isEmpty ? [] : mask.spansInBytes(bytes.toString("latin1")))
      if (from < settled) bytes.fill("*", from, to);
    const pieces: Buffer[] = [];
    let from = 0;
    while (from < bytes.length && from + MOST_BYTES <= settled) {
      const to = nextCut(bytes, from);
      pieces.push(bytes.subarray(from, to));
      from = to;
    }
    [held, heldBytes] = [[bytes.subarray(from)], bytes.length - from];
    return pieces;
  }

  return {
    write(data) {
      held.push(data);
      heldBytes += data.length;
      return heldBytes < ROUND_BYTES ? [] : cut(false);
    },
    end: () => cut(true),
  };
}
