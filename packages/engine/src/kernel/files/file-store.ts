import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type Chunks,
  type HashedFile,
  hasHashedFile,
  hashedFilePath,
  listHashedFiles,
  moveHashedFile,
  storeChunks,
} from "@lazy/git/hashed-files";
import { LRUCache } from "lru-cache";

// Each project has its own store, so knowing a hash gives no access to another project's file.

/**
 * An `own` file may exist only in Lazy, so backups and exports include it.
 * A `fetched` file can be fetched again.
 */
export type Shelf = "own" | "fetched";

export type Install = { dataDir: string };

/**
 * Cached, since counting again for each of a thousand uploads would be quadratic.
 * Other processes' writes show after the TTL.
 */
const counts = new LRUCache<string, Promise<{ bytes: number }>>({ max: 1000, ttl: 10_000 });

export function filesFolder({ dataDir }: Install): string {
  return join(dataDir, "files");
}

export function shelfFolder(install: Install, projectId: string, shelf: Shelf): string {
  return join(filesFolder(install), projectId, shelf);
}

/** Each task has its own folder here, so that a superseded piece cannot belong to another task. */
export function conversationsFolder(install: Install, projectId: string): string {
  return join(filesFolder(install), projectId, "conversations");
}

/** Attached files also have a folder for each task, which the task's lock guards. */
export function attachedFolder(install: Install, projectId: string, taskId = ""): string {
  return join(filesFolder(install), projectId, "attached", taskId);
}

/** Each upload has its own folder here, which goes when its row has gone. */
export function uploadsFolder(install: Install, projectId: string, uploadId = ""): string {
  return join(filesFolder(install), projectId, "uploads", uploadId);
}

/** The file's path, or null if the project has no such file. */
export async function findFile(
  install: Install,
  projectId: string,
  file: HashedFile,
): Promise<string | null> {
  // A file only ever moves from `fetched` to `own`, so this order cannot miss it.
  for (const shelf of ["fetched", "own"] as const) {
    const folder = shelfFolder(install, projectId, shelf);
    if (await hasHashedFile(folder, file)) return hashedFilePath(folder, file.oid);
  }
  return null;
}

/** Passes the bytes on while storing them. Nothing is kept unless their hash and size are right. */
export async function* storingFile(
  install: Install,
  projectId: string,
  shelf: Shelf,
  file: HashedFile,
  chunks: Chunks,
): AsyncGenerator<Uint8Array> {
  const folder = shelfFolder(install, projectId, shelf);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // The size counts from the start, so that concurrent uploads cannot each take the same room.
  const count = (await counts.get(folder)) ?? { bytes: 0 };
  let isStored = false;
  count.bytes += file.size;
  try {
    yield* storeChunks(folder, file, chunks);
    isStored = true;
  } finally {
    if (!isStored) count.bytes -= file.size;
  }
}

export async function storeFile(
  install: Install,
  projectId: string,
  file: HashedFile,
  chunks: Chunks,
): Promise<void> {
  for await (const _ of storingFile(install, projectId, "own", file, chunks));
}

/** Whether the project has this file. A `fetched` file becomes an `own` one. */
export async function keepFile(install: Install, projectId: string, file: HashedFile): Promise<boolean> {
  const [own, fetched] = [shelfFolder(install, projectId, "own"), shelfFolder(install, projectId, "fetched")];
  if (await hasHashedFile(fetched, file)) {
    // If another request has just moved or dropped the file, the check below shows that.
    await moveHashedFile(own, file.oid, hashedFilePath(fetched, file.oid)).catch(() => {});
    for (const folder of [own, fetched]) counts.delete(folder);
  }
  return hasHashedFile(own, file);
}

export async function shelfBytes(install: Install, projectId: string, shelf: Shelf): Promise<number> {
  const folder = shelfFolder(install, projectId, shelf);
  let count = counts.get(folder);
  if (!count) {
    count = listHashedFiles(folder).then((files) => ({
      bytes: files.reduce((sum, { size }) => sum + size, 0),
    }));
    counts.set(folder, count);
  }
  return (await count).bytes;
}

export async function dropFetchedFiles(install: Install, projectId: string): Promise<void> {
  const folder = shelfFolder(install, projectId, "fetched");
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  counts.delete(folder);
}

export function eraseFiles(install: Install, projectId: string): Promise<void> {
  return rm(join(filesFolder(install), projectId), { recursive: true, force: true });
}
