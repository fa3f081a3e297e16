import { open } from "node:fs/promises";
import type { LfsObject } from "@lazy/core/changes/lfs-pointer";
import { ERROR_CODES, isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { Fault } from "@lazy/core/runner/lfs-batch";
import { type Chunks, transferEach, verifyChunks } from "@lazy/git/hashed-files";
import { LRUCache } from "lru-cache";
import { originKey } from "../../connections/origin-key";
import type { OriginFacts } from "../../connections/origin-remote";
import type { Engine } from "../../kernel/engine";
import { findFile, storingFile } from "../../kernel/files/file-store";
import { hasRoomForCopy } from "../../kernel/files/repository-room";
import type { Source } from "./lfs-origin";
import { openLfsOrigin } from "./open-lfs-origin";

/**
 * The links from a batch call, cached for the downloads that follow it. On a miss, the origin is asked again.
 */
const sources = new LRUCache<string, Source>({ max: 20_000, ttl: 2 * 60_000 });

/** Remembers an origin that timed out. Otherwise each of a checkout's many batches would wait as long. */
const recentTimeouts = new LRUCache<string, Fault>({ max: 1000, ttl: 60_000 });
const SILENT_MS = 5000;

export const TOO_LARGE: Fault = {
  code: 413,
  message: `The content is over Lazy's limit of ${LIMITS.lfsObjectBytes / 2 ** 30} GB for one LFS object. Split it, or keep it outside the repository.`,
};

function absent({ origin }: OriginFacts): Fault {
  const message =
    origin === null
      ? "The content was never pushed to Lazy. Run `git lfs push --all origin` in a clone that has it."
      : origin.startsWith("/")
        ? `The origin does not have the content. Run \`git lfs fetch --all\` in ${origin}.`
        : "The origin does not have the content. Run `git lfs push --all origin` in a clone that has it.";
  return { code: 404, message };
}

/**
 * The fault of each object that is unavailable, by object id. 404 means that nobody has it.
 * Nothing is downloaded.
 */
export async function findFaults(
  engine: Engine,
  project: OriginFacts,
  objects: LfsObject[],
): Promise<Map<string, Fault>> {
  const faults = new Map<string, Fault>();
  const lacking: LfsObject[] = [];
  await transferEach(objects, async (object) => {
    if (object.size > LIMITS.lfsObjectBytes) faults.set(object.oid, TOO_LARGE);
    else if (!(await findFile(engine.env, project.id, object))) lacking.push(object);
  });
  const ask = await askOrigin(engine, project, lacking);
  for (const { oid } of lacking) {
    const found = ask(oid);
    if (typeof found === "function") sources.set(`${originKey(project)} ${oid}`, found);
    else faults.set(oid, found);
  }
  return faults;
}

async function askOrigin(
  engine: Engine,
  project: OriginFacts,
  objects: LfsObject[],
): Promise<(oid: string) => Source | Fault> {
  const silence = recentTimeouts.get(originKey(project));
  if (silence) return () => silence;
  const began = performance.now();
  try {
    const found = objects.length ? await (await openLfsOrigin(engine, project))?.find(objects) : null;
    return (oid) => found?.get(oid) ?? absent(project);
  } catch (error) {
    if (!isLazyError(error)) throw error;
    const isDown = error.code === "origin_unreachable";
    const fault = { code: isDown ? 503 : ERROR_CODES.forbidden.status, message: error.message };
    if (isDown && performance.now() - began > SILENT_MS) recentTimeouts.set(originKey(project), fault);
    return () => fault;
  }
}

/** Streams an object from the store, or else from the origin. A copy is kept if there is room. */
export async function readObject(engine: Engine, project: OriginFacts, object: LfsObject): Promise<Chunks> {
  const path = await findFile(engine.env, project.id, object);
  const file = path && (await open(path).catch(() => null));
  if (file) return file.createReadStream();
  if (object.size > LIMITS.lfsObjectBytes) throw new LazyError("over_limit", TOO_LARGE.message);

  const key = `${originKey(project)} ${object.oid}`;
  const source = sources.get(key) ?? (await askOrigin(engine, project, [object]))(object.oid);
  // A second try gets a fresh link.
  sources.delete(key);
  if (typeof source !== "function")
    throw new LazyError(source.code === 404 ? "not_found" : "origin_unreachable", source.message);
  const isKept = await hasRoomForCopy(engine, project.id, object.size);
  const chunks = await source();
  return onceVerified(
    isKept ? storingFile(engine.env, project.id, "fetched", object, chunks) : verifyChunks(object, chunks),
  );
}

/**
 * Withholds the last chunk until the object is verified and stored, so that a reader never gets all of a
 * wrong object, and does not disconnect early.
 */
async function* onceVerified(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let last: Uint8Array | undefined;
  try {
    for await (const chunk of chunks) {
      if (last) yield last;
      last = chunk;
    }
  } catch (error) {
    if (!isLazyError(error, "invalid")) throw error;
    throw new LazyError(
      "origin_unreachable",
      "The origin's copy is damaged. Remove it there, and run `git lfs push --all origin` in a clone that has it.",
    );
  }
  if (last) yield last;
}
