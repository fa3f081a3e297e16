import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { type Repository, TEST_MARKERS } from "@lazy/core/suggest/folder";
import { filesToRead, type Suggestion, suggest } from "@lazy/core/suggest/suggest";
import { decodeText } from "@lazy/core/text/decode";
import { readFollowingLinks } from "@lazy/git/instruction-files";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { grepFiles, listFiles } from "@lazy/git/search-tree";
import type { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";

/**
 * Proposes tools, `install`, `setup` and `accept_check` for the default branch.
 * It saves nothing, and runs none of the repository's code.
 */
export async function suggestSettings(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<Suggestion> {
  const scope = await findProject(engine, caller, input.project, "read");
  const project = await refreshIfReachable(engine, scope.project);
  const repo = repoOf(engine, project.id);
  const tip = project.defaultBranch && (await resolveCommit(repo, branchRef(project.defaultBranch)));
  if (!tip)
    throw new LazyError(
      "empty_repository",
      "The repository has no commits yet, so there is nothing to propose settings from. Push a first commit.",
    );
  return suggest(await readRepository(repo, tip), settingsOf(engine, project).automation);
}

async function readRepository(repo: string, tip: string): Promise<Repository> {
  const paths = await listFiles(repo, tip);
  const texts = new Map<string, string>();
  for (const path of filesToRead(paths)) {
    const bytes = await readFollowingLinks(repo, tip, path, LIMITS.manifestBytes);
    if (bytes) texts.set(path, decodeText(bytes));
  }
  const marked = {
    rust: await grepFiles(repo, tip, TEST_MARKERS.rust),
    unittest: await grepFiles(repo, tip, TEST_MARKERS.unittest),
    pytest: await grepFiles(repo, tip, TEST_MARKERS.pytest),
  };
  return { paths, texts, marked };
}
