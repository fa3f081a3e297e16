import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import type { LfsObject } from "@lazy/core/changes/lfs-pointer";
import { LazyError } from "@lazy/core/errors";

// A folder of files that are named by their SHA-256, laid out as Git LFS lays out `lfs/objects`.

export type HashedFile = LfsObject;
export type Chunks = AsyncIterable<Uint8Array>;

/** A write that has made no progress for this long was cut off by a crash. */
const ABANDONED_MS = 60 * 60_000;
const UNFINISHED = "lazy-unfinished-";
const TRANSFERS_AT_ONCE = 8;

export function hashedFilePath(folder: string, oid: string): string {
  return join(folder, oid.slice(0, 2), oid.slice(2, 4), oid);
}

export async function hasHashedFile(folder: string, { oid, size }: HashedFile): Promise<boolean> {
  const found = await stat(hashedFilePath(folder, oid)).catch(ifAbsent(null));
  return found?.isFile() === true && found.size === size;
}

export async function listHashedFiles(folder: string): Promise<HashedFile[]> {
  const names = await readdir(folder, { recursive: true }).catch(ifAbsent([]));
  const files: HashedFile[] = [];
  await transferEach(names, async (name) => {
    const oid = basename(name);
    const found = oid.length === 64 && (await stat(join(folder, name)).catch(ifAbsent(null)));
    if (found) files.push({ oid, size: found.size });
  });
  return files;
}

/** Opens the file only when it is read. An earlier error would have no listener, and crash the process. */
export async function* chunksOfFile(path: string): AsyncGenerator<Uint8Array> {
  yield* createReadStream(path);
}

/** Runs `work` on a few items at once, and stops at the first failure. */
export function transferEach<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  return Readable.from(items).forEach(work, { concurrency: TRANSFERS_AT_ONCE });
}

/** Passes the bytes on, and fails unless they are this file's. */
export async function* verifyChunks({ oid, size }: HashedFile, chunks: Chunks): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > size) break;
    hash.update(chunk);
    yield chunk;
  }
  if (bytes !== size || hash.digest("hex") !== oid)
    throw new LazyError("invalid", `The bytes are not the ${size} whose SHA-256 is ${oid}.`);
}

/** Passes the bytes on while it stores them. The file gets its name only once it is verified and synced to disk. */
export async function* storeChunks(
  folder: string,
  file: HashedFile,
  chunks: Chunks,
): AsyncGenerator<Uint8Array> {
  const unfinished = await unfinishedPath(folder);
  const output = await open(unfinished, "wx");
  try {
    for await (const chunk of verifyChunks(file, chunks)) {
      await output.writeFile(chunk);
      yield chunk;
    }
    await output.sync();
    await moveHashedFile(folder, file.oid, unfinished);
  } finally {
    await output.close();
    await rm(unfinished, { force: true });
  }
}

export async function storeHashedFile(folder: string, file: HashedFile, chunks: Chunks): Promise<void> {
  for await (const _ of storeChunks(folder, file, chunks));
}

/** Writes bytes whose hash is not known beforehand. They are removed again unless `use` moves them. */
export async function withUnnamedFile<Made>(
  folder: string,
  chunks: Chunks,
  use: (file: HashedFile, path: string) => Promise<Made>,
): Promise<Made> {
  const unfinished = await unfinishedPath(folder);
  const hash = createHash("sha256");
  let size = 0;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  try {
    await writeFile(unfinished, hashed(), { flag: "wx", flush: true });
    return await use({ oid: hash.digest("hex"), size }, unfinished);
  } finally {
    await rm(unfinished, { force: true });
  }
}

async function unfinishedPath(folder: string): Promise<string> {
  const scratch = join(dirname(folder), "tmp");
  await mkdir(scratch, { recursive: true });
  await removeAbandoned(scratch);
  return join(scratch, UNFINISHED + randomUUID());
}

export async function moveHashedFile(folder: string, oid: string, from: string): Promise<void> {
  const path = hashedFilePath(folder, oid);
  await mkdir(dirname(path), { recursive: true });
  await rename(from, path);
  const parent = await open(dirname(path));
  await parent.sync().finally(() => parent.close());
}

async function removeAbandoned(scratch: string): Promise<void> {
  for (const name of (await readdir(scratch)).filter((name) => name.startsWith(UNFINISHED))) {
    const found = await stat(join(scratch, name)).catch(ifAbsent(null));
    if (found && Date.now() - found.mtimeMs > ABANDONED_MS) await rm(join(scratch, name), { force: true });
  }
}

function ifAbsent<T>(value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
    return value;
  };
}
