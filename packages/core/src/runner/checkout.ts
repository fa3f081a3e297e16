import { z } from "zod";
import { LIMITS } from "../limits";
import { neutralise } from "../text/harmless";
import { leaseSchema } from "./lease";

/** `git_path` follows the server's URL. */
export type AssignedProject = { id: string; git_path: string };

/**
 * `floor` is the newest commit that Lazy or a person put on the branch. An agent may rewrite what comes
 * after it, but its head must contain it.
 */
export type BranchPosition = { head: string; floor: string; merge?: OwedMerge | null };

/** A sync's merge that conflicts. The runner begins it, and the agent finishes it. */
export type OwedMerge = {
  base: string;
  theirs: string;
  message: string;
  /** A ref whose commit has both as its parents. */
  carrier: { ref: string; commit: string };
};

/** What a run's worktree is made from. */
export type Checkout = {
  /** The worktree's `origin/<target>` must be at `target_head`, so that the agent can merge it. */
  branch: BranchPosition & { name: string; target: string; target_head: string };
  /** Uncommitted files of earlier turns: a commit whose parent is the head that they were made on. */
  loose: { ref: string; commit: string } | null;
  /** Work that could not go on the branch. The worktree gets each under the same ref. */
  rescues: { ref: string; commit: string }[];
};

const sha = z.string().regex(/^[0-9a-f]{40}$/);

/** The worktree's facts. Its commits must have been pushed under `leaseRefs` first. */
export const worktreeSchema = z.object({
  head: sha,
  loose: z
    .object({
      commit: sha,
      count: z.number().int().nonnegative(),
      paths: z.array(z.string().max(4096).overwrite(neutralise)).max(LIMITS.loosePathsListed),
    })
    .nullable(),
});
export type WorktreeFacts = z.infer<typeof worktreeSchema>;

export const rescueSchema = z.object({ lease: leaseSchema, worktree: worktreeSchema });
export type Rescue = z.infer<typeof rescueSchema>;
