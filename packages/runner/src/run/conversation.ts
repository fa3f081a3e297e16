import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip, gzipSync } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import type { Mask } from "@lazy/core/text/mask";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";

const EMPTY_ARCHIVE = gzipSync(Buffer.alloc(1024));

const MOST_UNPACKED_BYTES = 5 * LIMITS.conversationBytes;

/** Writes over each secret where it stands, so that the sizes in the archive stay right. */
async function withoutSecrets(archive: Buffer, mask: Mask): Promise<Buffer> {
  if (mask.isEmpty) return archive;
  const tar = await promisify(gunzip)(archive, { maxOutputLength: MOST_UNPACKED_BYTES }).catch(() => null);
  if (!tar) return EMPTY_ARCHIVE;
  const spans = mask.spansInBytes(tar.toString("latin1"));
  for (const [from, to] of spans) tar.fill("*", from, to);
  return spans.length ? promisify(gzip)(tar) : archive;
}

export function digestOf(archive: Buffer): string {
  return createHash("sha256").update(archive).digest("hex");
}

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

/**
 * One that is too large is saved as empty. This runner goes on with its own copy, and any other starts a
 * new conversation, rather than resume one that lacks what the server counts as delivered.
 */
export async function archiveConversation(box: Box, folder: string, mask: Mask): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Exit code 1 means that a file grew while it was read.
  await box.exec(["tar", "-czf", "-", "-C", `${SANDBOX_HOME}/${folder}`, "."], {
    mayDecline: true,
    stdout: (data) => {
      bytes += data.length;
      if (bytes <= LIMITS.conversationBytes) chunks.push(data);
    },
  });
  return bytes <= LIMITS.conversationBytes ? withoutSecrets(Buffer.concat(chunks), mask) : EMPTY_ARCHIVE;
}
