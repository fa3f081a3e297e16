import { protectedPatterns } from "@lazy/core/accept/protected-files";
import { LIMITS } from "@lazy/core/limits";
import type { Settings } from "@lazy/core/settings/schema";
import { harmless } from "@lazy/core/text/harmless";
import { listCommits } from "@lazy/git/commits";
import { diffEntries } from "@lazy/git/diff";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { projectMask } from "../kernel/project-variables";
import { sha256 } from "../kernel/secrets";
import type { Range } from "./branch-of";
import { flagsKey, measureFlags } from "./measure-flags";
import { settingsPaths } from "./origin/read-settings-file";
import { protectedChangesIn } from "./protected-changes";

export type Measured = Awaited<ReturnType<typeof measureBranch>>;

/** The range, with everything that the branch's row stores about it. Whatever moves a head writes this. */
export async function measureBranch(
  engine: Engine,
  projectId: string,
  { base, formerBases, head, adoptedTip }: Range & { adoptedTip?: string | null },
  settings: Settings,
) {
  const { permissions } = settings;
  const range = { base, formerBases, head };
  const repo = repoOf(engine, projectId);
  const [files, commits, linked, mask] = await Promise.all([
    diffEntries(repo, base, head),
    listCommits(repo, range, LIMITS.commitsListed),
    settingsPaths(repo, base),
    projectMask(engine, projectId),
  ]);
  const sum = (key: "additions" | "deletions") =>
    Math.min(
      files.reduce((total, file) => total + file[key], 0),
      2 ** 31 - 1,
    );
  return {
    ...range,
    diffDigest: sha256(JSON.stringify(files)),
    filesChanged: files.length,
    additions: sum("additions"),
    deletions: sum("deletions"),
    commitText: harmless(mask.text(commits.map(({ message }) => message).join("\n"))),
    protectedChanges: await protectedChangesIn(
      repo,
      { base, head, adoptedTip },
      permissions.protected,
      linked,
    ),
    protectedPatterns: protectedPatterns(permissions.protected),
    flags: await measureFlags(
      repo,
      base,
      files,
      { command: settings.automation.accept_check ?? "", settingsPaths: linked },
      mask,
    ),
    flagsKey: flagsKey(settings),
  };
}
