import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { LIMITS } from "@lazy/core/limits";
import type { WorktreeFacts } from "@lazy/core/runner/checkout";
import type { Lease } from "@lazy/core/runner/lease";
import { leaseRefs } from "@lazy/core/runner/lease-refs";
import type { SendObjects } from "../lfs/uploads";
import type { WorktreeGit } from "../worktree/git";
import { hostGit } from "./host-git";
import type { Remote } from "./remote";

/** The bare repository between a worktree and the server. Commits cross to and from it only as packs. */
export type Checkpoint = {
  /** Copies these refs' commits from the server into the worktree. */
  bringIn(refs: { ref: string; commit: string }[]): Promise<void>;
  /** Checks the commits that the facts name, and pushes them to the lease's refs, after their LFS objects. */
  sendOut(facts: WorktreeFacts): Promise<void>;
};

type Parts = {
  path: string;
  mirror: string;
  /** Commits that the mirror has. */
  mirrored: string[];
  git: WorktreeGit;
  remote: Remote;
  lease: Lease;
  sendObjects: SendObjects;
};

const revisions = (wanted: string[], had: string[]) =>
  [...wanted, ...had.map((commit) => `^${commit}`)].map((line) => `${line}\n`).join("");

export async function openCheckpoint({
  path,
  mirror,
  mirrored,
  git,
  remote,
  lease,
  sendObjects,
}: Parts): Promise<Checkpoint> {
  await hostGit(path, ["init", "-q", "--bare", "--template="]);
  await mkdir(join(path, "objects/info"), { recursive: true });
  await writeFile(join(path, "objects/info/alternates"), `${join(mirror, "objects")}\n`);
  const held = new Set(mirrored);
  const refs = leaseRefs(lease);
  let pushed = "";

  async function takeFromWorktree(commits: string[]): Promise<void> {
    // The agent may have pruned commits that it amended, and git refuses to exclude what it lacks.
    const found = await git.own(["cat-file", "--batch-check=%(objectname)"], {
      stdin: revisions([...held], []),
    });
    const had = found.split("\n").filter((commit) => held.has(commit));
    const pack = new PassThrough();
    const checking = hostGit(
      path,
      ["index-pack", "--stdin", "--strict", `--max-input-size=${LIMITS.pushBytes}`],
      {
        stdin: pack,
      },
    ).finally(() => pack.destroy());
    const closed = new Promise((resolve) => pack.on("close", resolve));
    const packing = git
      .own(["pack-objects", "-q", "--revs", "--stdout"], {
        stdin: revisions(commits, had),
        stdout: (data) => Promise.race([new Promise((written) => pack.write(data, written)), closed]),
      })
      .finally(() => pack.end());
    for (const result of await Promise.allSettled([packing, checking]))
      if (result.status === "rejected") throw result.reason;
    for (const commit of commits) held.add(commit);
  }

  return {
    async bringIn(wanted) {
      if (wanted.length === 0) return;
      await remote.fetch(
        path,
        wanted.map(({ ref }) => `+${ref}:${ref}`),
      );
      const commits = wanted.map(({ commit }) => commit);
      await hostGit(path, ["pack-objects", "-q", "--revs", "--stdout"], {
        stdin: revisions(commits, mirrored),
        read: (pack) => git.own(["index-pack", "--stdin"], { stdin: pack }),
      });
      for (const commit of commits) held.add(commit);
    },
    async sendOut({ head, loose }) {
      const refspecs = [`${head}:${refs.head}`, ...(loose ? [`${loose.commit}:${refs.loose}`] : [])];
      const commits = [head, ...(loose ? [loose.commit] : [])];
      const missing = commits.filter((commit) => !held.has(commit));
      if (missing.length > 0) await takeFromWorktree(missing);
      await sendObjects(path, commits);
      if (refspecs.join() === pushed) return;
      pushed = "";
      await remote.push(path, refspecs);
      pushed = refspecs.join();
    },
  };
}
