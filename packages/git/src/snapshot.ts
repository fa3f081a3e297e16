import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, rename } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createRepository } from "./repository";
import { git, gitEnvironment } from "./run-git";

const WHOLE_REPOSITORY_MS = 6 * 60 * 60_000;

/** Each ref with its object, and the ref that HEAD names. */
export type Refs = { head: string; refs: Record<string, string> };

export async function readRefs(repo: string): Promise<Refs> {
  const [head, listing] = await Promise.all([
    git(repo, ["symbolic-ref", "HEAD"]),
    git(repo, ["for-each-ref", "--format=%(refname) %(objectname)"]),
  ]);
  const lines = listing.split("\n").filter(Boolean);
  return { head, refs: Object.fromEntries(lines.map((line) => line.split(" "))) };
}

/**
 * Packs all that `refs` reach, or fails, and adds every other object: an accept's commit, for one, has no ref
 * until it lands. A bundle would leave those out.
 */
export async function packRepository(repo: string, { refs }: Refs, packFile: string): Promise<void> {
  const flags = ["--revs", "--keep-unreachable", "--pack-loose-unreachable", "--delta-base-offset"];
  const output = await open(packFile, "wx", 0o600);
  try {
    const packer = spawn("git", [`--git-dir=${repo}`, "pack-objects", "--quiet", "--stdout", ...flags], {
      env: gitEnvironment({}),
      stdio: ["pipe", output.fd, "pipe"],
    });
    const tips = Object.values(refs).map((object) => `${object}\n`);
    // A git that ends before it has read them says why by itself.
    packer.stdin?.on("error", () => {}).end(tips.join(""));
    const [[code], said] = await Promise.all([once(packer, "close"), packer.stderr && text(packer.stderr)]);
    if (code !== 0) throw new Error(`git pack-objects failed: ${said?.trim()}`);
  } finally {
    await output.close();
  }
}

/** Makes a repository of a pack, which it moves there, and checks that the refs' history is whole. */
export async function unpackRepository(repo: string, { head, refs }: Refs, packFile: string): Promise<void> {
  const patiently = { timeoutMs: WHOLE_REPOSITORY_MS };
  await createRepository(repo);
  const stem = packFile.replace(/\.pack$/, "");
  const hash = await git(repo, ["index-pack", "-o", `${stem}.idx`, packFile], patiently);
  for (const kind of ["pack", "idx"])
    await rename(`${stem}.${kind}`, join(repo, "objects/pack", `pack-${hash}.${kind}`));
  const input = Object.entries(refs).map(([ref, object]) => `create ${ref}\0${object}\0`);
  await git(repo, ["update-ref", "--stdin", "-z"], { ...patiently, input: input.join("") });
  await git(repo, ["symbolic-ref", "HEAD", head]);
  await git(repo, ["rev-list", "--objects", "--all", "--quiet"], patiently);
}
