import { hostGit } from "../git/host-git";
import { mirrorPath } from "../git/mirror";
import { Failure } from "../run/outcomes";
import type { Worktree } from "../worktree/worktree";

export type Lfs = {
  /** For the agent and the project's commands. */
  env: Record<string, string>;
  /** What the worktree lacks, each with its cause and the next step. */
  missing: string[];
};

/** The `.gitattributes` file that puts files in Git LFS, if there is one. */
async function findLfsRule(mirror: string, commit: string): Promise<string | null> {
  const args = ["grep", "-l", "-E", "^[^#]*[[:space:]]filter=lfs", commit, "--", ":(glob)**/.gitattributes"];
  const found = await hostGit(mirror, args).catch(() => "");
  return found.split("\n")[0]?.slice(commit.length + 1) || null;
}

/** Once the worktree is checked out. */
export async function prepareLfs({ context, job }: Worktree): Promise<Lfs> {
  const lfsRule = await findLfsRule(mirrorPath(context.dir, job.project.id), job.branch.head);
  if (!lfsRule) return { env: {}, missing: [] };
  const detail = `This repository uses Git LFS (see ${lfsRule}), which Lazy cannot carry: an agent would replace pointers with raw files.`;
  throw new Failure("unsupported_repository", detail);
}
