import { existsSync } from "node:fs";
import { mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRepository, git } from "@lazy/testkit/repositories";
import { afterAll, expect, test } from "vitest";
import { deleteRefs, resolveCommit, swapRef } from "./refs";
import { clearStaleLocks } from "./stale-locks";

const scratch = await mkdtemp(join(tmpdir(), "lazy-locks-"));
afterAll(() => rm(scratch, { recursive: true }));
const work = await createRepository(scratch, { "a.txt": "a" });
const [repo, commit] = [join(work, ".git"), await git(work, "rev-parse", "HEAD")];

async function lock(path: string, secondsAgo: number): Promise<string> {
  const at = Date.now() / 1000 - secondsAgo;
  await writeFile(path, "");
  await utimes(path, at, at);
  return path;
}

test("a ref can be moved and deleted though a killed git left its locks", async () => {
  await lock(join(repo, "refs/heads/task.lock"), 60);
  expect(await swapRef(repo, "refs/heads/task", null, commit)).toBe(true);
  await lock(join(repo, "packed-refs.lock"), 60);
  await deleteRefs(repo, ["refs/heads/task"]);
  expect(await resolveCommit(repo, "refs/heads/task")).toBeNull();
});

test("a lock that is fresh, or outside the repository, is left alone", async () => {
  const locks = [await lock(join(repo, "refs/heads/busy.lock"), 0), await lock(join(work, "yarn.lock"), 60)];
  expect(await clearStaleLocks(repo, [...locks, "../yarn.lock"])).toBe(false);
  expect(locks.filter(existsSync)).toEqual(locks);
});
