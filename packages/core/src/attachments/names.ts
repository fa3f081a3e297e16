import { LIMITS } from "../limits";
import { plainName } from "../text/file-name";

const MOST_EXTENSION_CHARS = 16;

const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** Puts `suffix` before the extension, and shortens what stands before them until a file system takes it. */
function fitted(name: string, suffix = ""): string {
  const dot = name.lastIndexOf(".");
  const end = dot > 0 && name.length - dot <= MOST_EXTENSION_CHARS ? dot : name.length;
  const tail = suffix + name.slice(end);
  const room = new Uint8Array(LIMITS.fileNameBytes - bytesOf(tail));
  return name.slice(0, new TextEncoder().encodeInto(name.slice(0, end), room).read) + tail;
}

/** Any text as one name in a folder. A leading dash would be an option in the agent's commands. */
export function attachmentName(given: string): string {
  const name = plainName(given.replaceAll("\\", "/")).normalize().replace(/^-/, "_");
  return /^\.{0,2}$/.test(name) ? "attachment" : fitted(name).trim();
}

/** A connector's file system may ignore case. */
const folded = (name: string): string => name.toUpperCase().toLowerCase();

/** The name, or else the first of `image-2.png`, `image-3.png`, … that is not taken. */
export function freeAttachmentName(name: string, taken: string[]): string {
  const others = new Set(taken.map(folded));
  let free = name;
  for (let number = 2; others.has(folded(free)); number++) free = fitted(name, `-${number}`);
  return free;
}
