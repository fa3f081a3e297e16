import { z } from "zod";
import { LIMITS } from "../limits";
import { lineInput } from "../text/inputs";
import { describeSize } from "../text/size";

// The web app and the CLI ask these before they send a byte, and the server asks them again.

export function whyNotAttachable({ name, bytes }: { name: string; bytes: number | "folder" }): string | null {
  if (bytes === "folder") return `${name} is a folder. Attach the files in it, or an archive of it.`;
  if (bytes === 0) return `${name} is empty. Attach it once it has been written.`;
  if (bytes <= LIMITS.attachmentBytes) return null;
  const [size, limit] = [bytes, LIMITS.attachmentBytes].map(describeSize);
  return `${name} is ${size === limit ? "just too large" : size}, and an attachment may take ${limit}. Compress it, or attach the part that matters.`;
}

/** Names the first of `added` that has no room beside the `count` that the task has. */
export function whyTooMany(count: number, added: { name: string }[]): string | null {
  const first = added[Math.max(0, LIMITS.attachments - count)];
  return first
    ? `A task may have ${LIMITS.attachments} attachments, so there is no room for ${first.name}. Remove some, or attach one archive.`
    : null;
}

/** From a person, the ids of their uploads. From an agent, the names of its own task's attachments. */
export const attachmentsInput = z.array(lineInput(LIMITS.fileNameBytes)).max(LIMITS.listEntries).optional();
