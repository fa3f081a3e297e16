import type { LooseExtras } from "../runner/checkout";

/** What a task's worktree holds that is not committed. `paths` lists the first of `count` files. */
export type LooseWork = { paths: string[]; count: number } & LooseExtras;

/** An operation can be unfinished though no file differs, as when a rebase stops for an edit. */
export function hasLooseWork({ count, operation }: LooseWork): boolean {
  return count > 0 || operation !== undefined;
}
