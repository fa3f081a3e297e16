import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import { type Part, partsOf, writeList } from "@lazy/core/runner/conversation";
import type { Mask } from "@lazy/core/text/mask";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import { createCutter } from "./cut-pieces";

const MOST_UNPACKED_BYTES = 10 * LIMITS.conversationBytes;

const sha256 = (data: Buffer | string): string => createHash("sha256").update(data).digest("hex");

/** Replaces the harness's files. If the archive is missing or damaged, the harness will find none and say so. */
export async function restoreConversation(box: Box, folder: string, archive: Buffer | null): Promise<void> {
  const path = `${SANDBOX_HOME}/${folder}`;
  const empty = () => box.exec(["sh", "-c", 'rm -rf "$1" && mkdir -p "$1"', "sh", path]);
  await empty();
  if (archive) await box.exec(["tar", "-xzf", "-", "-C", path], { stdin: archive }).catch(empty);
}

/** A harness writes its files a little after it prints, so what it printed may not be in them yet. */
export async function conversationHolds(box: Box, folder: string, mark: string): Promise<boolean> {
  const grep = ["grep", "-rqsF", "-e", mark, `${SANDBOX_HOME}/${folder}`];
  return box.exec(grep).then(
    () => true,
    () => false,
  );
}

/** `parts` make it from the pieces that the server has. */
export type Archive = { digest: string; pieces: string[]; parts: Part[] };

/**
 * Gives a function that archives the conversation, given the pieces that the server has. One that is too large
 * is saved as empty. This runner goes on with its own copy, and any other starts a new conversation, rather
 * than resume one that lacks what the server counts as delivered.
 */
export function createArchiver(box: Box, folder: string, mask: Mask): (base: string[]) => Promise<Archive> {
  /** By the hash of a piece before it is compressed, so that only new ones are. */
  const packed = new Map<string, { oid: string; size: number }>();

  return async (base) => {
    const onServer = new Set(base);
    const added = new Map<string, Buffer>();
    const cutter = createCutter(mask);
    let pieces: string[] = [];
    let [unpackedBytes, packedBytes] = [0, 0];
    const fits = () => unpackedBytes <= MOST_UNPACKED_BYTES && packedBytes <= LIMITS.conversationBytes;
    async function take(cut: Buffer[]): Promise<void> {
      for (const plain of cut) {
        const key = sha256(plain);
        let piece = packed.get(key);
        if (!piece || !onServer.has(piece.oid)) {
          const data = await promisify(gzip)(plain);
          piece = { oid: sha256(data), size: data.length };
          packed.set(key, piece);
          if (!onServer.has(piece.oid)) added.set(piece.oid, data);
        }
        pieces.push(piece.oid);
        unpackedBytes += plain.length;
        packedBytes += piece.size;
      }
    }
    // Exit code 1 means that a file grew while it was read.
    await box.exec(["tar", "-cf", "-", "-C", `${SANDBOX_HOME}/${folder}`, "."], {
      mayDecline: true,
      stdout: (data) => (fits() ? take(cutter.write(data)) : undefined),
    });
    await take(cutter.end());
    if (!fits()) pieces = [];
    const parts = partsOf(pieces, base, (oid) => added.get(oid)?.toString("base64") ?? "");
    return { digest: sha256(writeList(pieces)), pieces, parts };
  };
}
