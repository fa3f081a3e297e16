import { createHash } from "node:crypto";
import { on } from "node:events";
import { LIMITS } from "@lazy/core/limits";
import { TOO_MANY_FILES } from "@lazy/core/snapshots/install-messages";
import type { InstallFile } from "@lazy/core/snapshots/recipe";
import { Parser, type ReadEntry } from "tar";
import { streamOutput } from "../box";
import { stillThere } from "../worktree/leftovers";
import { joinWithNul } from "../worktree/repository";
import type { Worktree } from "../worktree/worktree";

/** Is given the very bytes that are hashed. */
export type InputWriter = {
  file(path: string, isExecutable: boolean, bytes: AsyncIterable<Buffer>): Promise<void>;
  /** For a second name of a file that came before. */
  copy(from: string, path: string): Promise<void>;
  link(path: string, target: string): void;
};

const DISCARD: InputWriter = {
  async file(_path, _isExecutable, bytes) {
    for await (const _ of bytes);
  },
  copy: async () => {},
  link: () => {},
};

/** The names come from a sandbox. */
const staysInside = (path: string) => !path.split("/").some((name) => /^(\.{0,2}|\.git)$/i.test(name));

async function readEntry(
  entry: ReadEntry,
  path: string,
  earlier: Map<string, InstallFile>,
  writer: InputWriter,
): Promise<InstallFile | undefined> {
  const hash = createHash("sha256");
  const { type, linkpath = "", mode = 0 } = entry;
  if (type === "File") {
    async function* hashing() {
      for await (const chunk of entry) {
        hash.update(chunk);
        yield chunk;
      }
    }
    const isExecutable = (mode & 0o100) !== 0;
    await writer.file(path, isExecutable, hashing());
    return { path, mode: isExecutable ? "executable" : "file", digest: hash.digest("hex") };
  }
  entry.resume();
  if (type === "SymbolicLink") {
    writer.link(path, linkpath);
    return { path, mode: "link", digest: hash.update(linkpath).digest("hex") };
  }
  const same = type === "Link" && earlier.get(linkpath.slice(2));
  if (!same || same.mode === "link") return undefined;
  await writer.copy(same.path, path);
  return { ...same, path };
}

/** Hashes on the host those of the worktree's `paths` that are files or links. The sandbox only supplies bytes. */
export async function readInputs(
  worktree: Worktree,
  paths: string[],
  writer: InputWriter = DISCARD,
): Promise<InstallFile[]> {
  if (paths.length > LIMITS.installFiles) throw new Error(TOO_MANY_FILES);
  const wanted = new Set((await stillThere(worktree, paths)).filter(staysInside));
  if (wanted.size === 0) return [];
  const { bytes, reading } = streamOutput(
    worktree.box,
    ["tar", "-cf", "-", "--no-recursion", "--null", "-T", "-"],
    {
      stdin: joinWithNul([...wanted].map((path) => `./${path}`)),
      env: { COPYFILE_DISABLE: "1" },
    },
  );
  const parser = new Parser({ strict: true });
  // It may still complain once the loop below has given up.
  parser.on("error", () => {});
  const entries = on(parser, "entry", { close: ["end"] }) as AsyncIterable<[ReadEntry]>;
  bytes.pipe(parser);
  const files = new Map<string, InstallFile>();
  let room: number = LIMITS.installBytes;
  try {
    for await (const [entry] of entries) {
      const path = entry.path.slice(2).replace(/\/$/, "");
      if (!wanted.delete(path)) throw new Error("tar sent a file that was not asked for.");
      room -= entry.size;
      if (room < 0) throw new Error(TOO_MANY_FILES);
      const file = await readEntry(entry, path, files, writer);
      if (file) files.set(path, file);
    }
  } finally {
    // What failed in the sandbox says more than a broken archive does.
    if (!bytes.readableEnded) bytes.destroy();
    await reading;
  }
  return [...files.values()];
}
