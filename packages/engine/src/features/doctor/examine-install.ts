import { LIMITS } from "@lazy/core/limits";
import { installFilter } from "@lazy/core/snapshots/install-files";
import { TOO_MANY_FILES } from "@lazy/core/snapshots/install-messages";
import { namePaths } from "@lazy/core/text/name-paths";
import type { Project } from "@lazy/db/client";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { listFiles } from "@lazy/git/search-tree";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Finding } from "./finding";

/** The files that `install` would see on the default branch. Only a trial shows whether those are enough. */
export async function examineInstall(engine: Engine, project: Project): Promise<Finding[]> {
  const { install, install_inputs } = settingsOf(engine, project).automation;
  const repo = repoOf(engine, project.id);
  const tip =
    install && project.defaultBranch && (await resolveCommit(repo, branchRef(project.defaultBranch)));
  if (!tip) return [];
  const seen = (await listFiles(repo, tip)).filter(installFilter(install_inputs));
  const finding = (status: Finding["status"], message: string) => [{ name: "Install", status, message }];
  if (seen.length > LIMITS.installFiles) return finding("failed", TOO_MANY_FILES);
  if (seen.length > 0) return finding("ok", `automation.install sees ${namePaths(seen)}.`);
  return finding(
    "warning",
    "automation.install sees no file, because there is no lock file or manifest. Name any that it needs in automation.install_inputs.",
  );
}
