import { readdir, statfs } from "node:fs/promises";
import { join } from "node:path";
import { LazyError } from "@lazy/core/errors";
import { withSharedLock } from "@lazy/git/object-lock";
import { repositoryBytes } from "@lazy/git/repository";
import { LRUCache } from "lru-cache";
import type { Engine } from "../engine";
import { repoOf } from "../places";
import { dropFetchedFiles, shelfBytes } from "./file-store";
import { contentsOf, readSaves } from "./superseded-saves";

const MB = 1024 ** 2;

/** While this much room is left, sizes that are a minute old are good enough. */
const PLENTY_BYTES = 1000 * MB;

/** `fetched` is the size of the copies of the origin's files, which can be fetched again. */
type Size = { kept: number; fetched: number };

const sizes = new LRUCache<string, Size>({ max: 10_000, ttl: 60_000 });

/** The size of a repository, with the copies of its submodules. */
async function gitBytes(repo: string): Promise<number> {
  const folder = join(repo, "submodules");
  const copies = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(".git"));
  let bytes = await repositoryBytes(repo);
  // A copy may still be being created.
  for (const name of copies) bytes += await repositoryBytes(join(folder, name)).catch(() => 0);
  return bytes;
}

async function measure(engine: Engine, projectId: string): Promise<Size> {
  const [git, own, fetched, conversations, attached, [uploads]] = await Promise.all([
    gitBytes(repoOf(engine, projectId)),
    shelfBytes(engine.env, projectId, "own"),
    shelfBytes(engine.env, projectId, "fetched"),
    engine.db.conversation.aggregate({ where: { task: { projectId } }, _sum: { bytes: true } }),
    engine.db.attachedFile.aggregate({ where: { task: { projectId } }, _sum: { bytes: true } }),
    engine.db.$queryRaw<{ bytes: number | null }[]>`
      SELECT sum(bytes + CASE WHEN "pictureOid" <> oid THEN "pictureBytes" ELSE 0 END)::float8 AS bytes
      FROM "Upload" WHERE "projectId" = ${projectId}::uuid`,
  ]);
  const inRows = (conversations._sum.bytes ?? 0) + (attached._sum.bytes ?? 0) + (uploads?.bytes ?? 0);
  const size = { kept: git + own + inRows, fetched };
  sizes.set(projectId, size);
  return size;
}

async function measureWithoutSuperseded(engine: Engine, projectId: string): Promise<Size> {
  return withSharedLock(repoOf(engine, projectId), async () => {
    const { kept, fetched } = await measure(engine, projectId);
    const { superseded, current } = await readSaves(engine, projectId);
    // An interrupted removal leaves some saves unreadable, until its job has run again.
    const contents = await contentsOf(engine, projectId, superseded, current).catch(() => null);
    return { kept: kept - (contents?.bytes ?? 0), fetched };
  });
}

/** Defaults to half of the disk, so that no team can fill it. */
async function teamLimitMb({ env }: Engine): Promise<number> {
  if (env.teamDiskMb !== null) return env.teamDiskMb || Infinity;
  const { blocks, bsize } = await statfs(env.dataDir);
  return Math.floor((blocks * bsize) / 2 / MB) || Infinity;
}

/** The tightest limit on a project: how much of it is left, and how much of that the fetched copies take. */
type Room = { left: number; fetched: number; refusal: string };

async function findRoom(engine: Engine, projectId: string, teamId?: string): Promise<Room> {
  const team = teamId ? { id: teamId } : { projects: { some: { id: projectId } } };
  const where = { team, id: { not: projectId } };
  const others = await engine.db.project.findMany({ where, select: { id: true } });
  const [teamMb, repositoryMb] = [await teamLimitMb(engine), engine.env.repositoryMb ?? Infinity];

  const room = (what: string, bytes: number, limitMb: number, key: string) => ({
    left: limitMb * MB - bytes,
    refusal: `${what} ${(bytes / MB).toFixed(1)} MB, and this install allows ${limitMb} MB. Ask the operator to raise ${key}.`,
  });
  const lately = async (id: string) => sizes.get(id) ?? measure(engine, id);
  const exactly = (id: string) => measureWithoutSuperseded(engine, id);
  async function keptByOthers(sizeOf: typeof lately): Promise<number> {
    let bytes = 0;
    // A project may have been deleted just now.
    for (const { id } of others) bytes += (await sizeOf(id).catch(() => null))?.kept ?? 0;
    return bytes;
  }

  const [seen, seenOfOthers] = [await lately(projectId), await keptByOthers(lately)];
  const isNear = (limitMb: number, bytes: number) => limitMb * MB - bytes - seen.fetched < PLENTY_BYTES;
  const isTeamNear = isNear(teamMb, seen.kept + seenOfOthers);
  const { kept, fetched } = isTeamNear || isNear(repositoryMb, seen.kept) ? await exactly(projectId) : seen;
  const ofTeam = kept + (isTeamNear ? await keptByOthers(exactly) : seenOfOthers);
  const own = room("The repository takes", kept, repositoryMb, "LAZY_REPOSITORY_MB");
  const shared = room("The team's projects take", ofTeam, teamMb, "LAZY_TEAM_DISK_MB");
  return { ...(own.left <= shared.left ? own : shared), fetched };
}

/**
 * How many more bytes this repository and its files may take. Throws if there are none. Fetched copies of the
 * origin's files are dropped to make room. A project with no row yet needs its `teamId`.
 */
export async function requireRoom(engine: Engine, projectId: string, teamId?: string): Promise<number> {
  const { left, fetched, refusal } = await findRoom(engine, projectId, teamId);
  if (fetched > 0 && fetched > left) await dropFetchedFiles(engine.env, projectId);
  if (left <= 0) throw new LazyError("over_limit", refusal);
  return left;
}

/** Whether a copy of one of the origin's files fits beside all the rest. */
export async function hasRoomForCopy(engine: Engine, projectId: string, bytes: number): Promise<boolean> {
  const { left, fetched } = await findRoom(engine, projectId);
  return fetched + bytes <= left;
}
