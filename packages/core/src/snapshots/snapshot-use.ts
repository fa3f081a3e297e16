import { z } from "zod";
import { clip, neutralise } from "../text/harmless";
import { namePaths } from "../text/name-paths";

export const PATHS_LISTED = 10;

const CAUSES = {
  first_use: "this runner had no snapshot of the project yet",
  discarded: "an admin discarded the project's snapshots",
  command: "automation.install changed",
  system: "the sandbox's image or system changed",
  tools: "the project's tools changed",
  variables: "the project's variables changed",
  hosts: "sandbox.allow_hosts changed",
  files: "changed",
  evicted: "the snapshot had been evicted from the runner's disk",
  damaged: "the snapshot was damaged",
};

export type ColdReason = keyof typeof CAUSES;

/** Whether a run found its snapshot, or had to wait for `install`. */
export const snapshotUseSchema = z.object({
  warm: z.boolean(),
  /** Null if it was warm. */
  reason: z.enum(Object.keys(CAUSES) as ColdReason[]).nullable(),
  /** For `files`: the first of those that were changed, added or removed, and how many there are. */
  paths: z.array(z.string().overwrite((path) => clip(neutralise(path), 300))).max(PATHS_LISTED),
  path_count: z.number().int().nonnegative(),
  /** The install that it waited for failed, so it has no snapshot. */
  failed: z.literal(true).optional(),
});
export type SnapshotUse = z.infer<typeof snapshotUseSchema>;

export const WARM: SnapshotUse = { warm: true, reason: null, paths: [], path_count: 0 };

export function cold(reason: ColdReason, paths: string[] = []): SnapshotUse {
  return { warm: false, reason, paths: paths.slice(0, PATHS_LISTED), path_count: paths.length };
}

export function describeUse({ reason, paths, path_count, failed }: SnapshotUse): string {
  if (!reason) return "Started warm, from a snapshot.";
  return `Started cold: ${reason === "files" ? `${namePaths(paths, path_count)} ` : ""}${CAUSES[reason]}.${failed ? " The install failed." : ""}`;
}
