import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { withRedis } from "../rig/redis";
import type { Rig } from "../rig/rig";

function list(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** A sandbox's processes have a worktree mounted, and git names its repository, whoever their parent is now. */
function processes({ scratch }: Rig): string[] {
  const data = `${basename(scratch)}/data/`;
  return list("/proc")
    .filter((folder) => /\d$/.test(folder))
    .map((folder) => ({ folder, command: read(`${folder}/cmdline`).replaceAll("\0", " ") }))
    .filter(({ folder, command }) => {
      const workspace = /^.* \/workspace .*$/m.exec(read(`${folder}/mountinfo`))?.[0] ?? "";
      return [command, workspace, read(`${folder}/environ`)].some((text) => text.includes(data));
    })
    .map(({ folder, command }) => `The process ${basename(folder)} still runs: ${command.slice(0, 120)}`);
}

function folders({ disks }: Rig): string[] {
  return [disks.data, ...list(join(disks.data, "runners"))]
    .flatMap((runner) => [
      ...list(join(runner, "worktrees")).flatMap(list),
      // On a machine with a private authority, a worker keeps its certificates there for as long as it runs.
      ...list(join(runner, "scratch")).filter((path) => !/\/certificates\.(pem|jks)$/.test(path)),
      ...list(join(runner, "set-aside")),
    ])
    .map((folder) => `The folder ${folder.slice(disks.data.length + 1)} is still there.`);
}

/** The job that polls GitHub stays in the outbox for as long as a project is connected. */
async function jobs(rig: Rig): Promise<string[]> {
  const rows = await rig.sql<{ id: string; job: string }>(`SELECT id, job FROM "Outbox"`);
  const polls = rows.filter(({ job }) => job === "forge.poll");
  const keys = await withRedis(rig, (redis) => redis.keys("bull:*:*-*-*-*-*-*"));
  return [
    ...rows.filter((row) => !polls.includes(row)).map(({ job }) => `A job ${job} is still owed.`),
    ...keys
      .filter((key) => !polls.some(({ id }) => key.includes(id)))
      .map((key) => `Redis still has ${key}.`),
  ];
}

/** What an idle install should not have. */
export async function findLeftovers(rig: Rig): Promise<string[]> {
  return [...processes(rig), ...folders(rig), ...(await jobs(rig))];
}
